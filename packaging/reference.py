"""Writes docs/reference and the roles' READMEs from what ansible-doc shows, the rules and the fault codes."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path

import yaml

import content_pages
from markdown_text import Json, code, default_of, flattened, meaning, prose, section, table, type_of
from programs import ROOT, PackagingError, run

COLLECTION = "aifabric.telemetry"
FOLDER = "docs/reference"
NOTICE = "<!-- Written by `make reference`. Edit its source in plugins/ or roles/. -->"
TITLES = {"module": "Modules", "inventory": "Inventory plugins", "lookup": "Lookups", "filter": "Filters"}
VARIABLES = "variables"  # the entry point of argument_specs.yml that only declares the role's variables


def page(*blocks: str) -> str:
    return "\n\n".join(filter(None, (NOTICE, *blocks))) + "\n"


def paragraphs(description: str | list[str]) -> list[str]:
    return [prose(text) for text in ([description] if isinstance(description, str) else description)]


def option_table(title: str, options: Json) -> str:
    rows = [(code(key), type_of(option), default_of(option), meaning(option)) for key, option in flattened(options)]
    return table((title, "Type", "Default", "Meaning"), rows) if rows else ""


def plugin_page(kind: str, name: str, plugin: Json) -> str:
    doc = plugin["doc"]
    returns = [(code(key), type_of(o), meaning(o)) for key, o in flattened(plugin.get("return") or {})]
    support = [f"{code(key)}: {value['support']}" for key, value in sorted(doc.get("attributes", {}).items())]
    return page(
        f"# {COLLECTION}.{name} ({kind})",
        prose(doc["short_description"]) + ".",
        *paragraphs(doc["description"]),
        f"Needs {'; '.join(paragraphs(doc['requirements']))}." if doc.get("requirements") else "",
        f"Support for {', '.join(support)}." if support else "",
        section("Options", option_table("Option", doc.get("options") or {})),
        section("Notes", "\n".join(f"- {note}" for note in paragraphs(doc.get("notes", [])))),
        section("Examples", f"```yaml\n{plugin['examples'].strip()}\n```"),
        section("Returns", table(("Key", "Type", "Meaning"), returns) if returns else ""),
    )


def role_page(name: str, summary: str, entries: Json) -> str:
    does = [
        (code(entry), f"{prose(entries[entry]['short_description'])}. {prose(entries[entry].get('description', ''))}")
        for entry in sorted(entries.keys() - {VARIABLES}, key=lambda entry: (entry != "main", entry))
    ]
    variables = {key: option for entry in entries.values() for key, option in (entry.get("options") or {}).items()}
    return page(
        f"# {COLLECTION}.{name} (role)",
        summary,
        section("Entry points", table(("`tasks_from`", "Does"), does)),
        section("Variables", option_table("Variable", variables)),
    )


def role_readme(name: str, summary: str) -> str:
    return page(
        f"# {COLLECTION}.{name}",
        summary,
        f"The collection's [playbooks](../../docs/playbooks.md) run this role. Its entry points and variables are in "
        f"[the reference](../../{FOLDER}/role/{name}.md), and in `ansible-doc -t role {COLLECTION}.{name}`.",
    )


def documentation() -> dict[str, Json]:
    """Each kind's public plugins by short name. A private one starts with `_`, and needs no documentation."""
    command = ("ansible-doc", "--metadata-dump", "--no-fail-on-errors", COLLECTION)
    dump = json.loads(run(*command, remedy="Correct that documentation."))["all"]
    prefix = f"{COLLECTION}."
    found: dict[str, Json] = {
        kind: {
            key.removeprefix(prefix): doc
            for key, doc in sorted(dump[kind].items())
            if key.startswith(prefix) and not key.startswith(f"{prefix}_")
        }
        for kind in (*TITLES, "role")
    }
    if errors := [f"{name}: {doc['error']}" for docs in found.values() for name, doc in docs.items() if "error" in doc]:
        raise PackagingError("\n".join([*errors, "Correct that documentation."]))
    if not found["module"]:
        raise PackagingError(f"ansible-doc does not find {COLLECTION}. Run `make reference`.")
    return found


def files() -> dict[str, str]:
    docs, built, roles = documentation(), {}, []
    for name, role in docs["role"].items():
        meta = yaml.safe_load((ROOT / f"roles/{name}/meta/main.yml").read_bytes())
        summary = meta["galaxy_info"]["description"].rstrip(".") + "."
        built[f"{FOLDER}/role/{name}.md"] = role_page(name, summary, role["entry_points"])
        built[f"roles/{name}/README.md"] = role_readme(name, summary)
        roles.append((f"[{name}](role/{name}.md)", summary))
    lists = []
    for name, (title, holds, blocks) in content_pages.PAGES.items():
        built[f"{FOLDER}/{name}"] = page(f"# {title}", *blocks())
        lists.append((f"[{title}]({name})", holds))
    index = [table(("Page", "Lists"), lists), section("Roles", table(("Name", "Does"), roles))]
    for kind, title in TITLES.items():
        rows = []
        for name, plugin in docs[kind].items():
            built[f"{FOLDER}/{kind}/{name}.md"] = plugin_page(kind, name, plugin)
            rows.append((f"[{name}]({kind}/{name}.md)", prose(plugin["doc"]["short_description"])))
        index.append(section(title, table(("Name", "Does"), rows)))
    built[f"{FOLDER}/README.md"] = page("# Reference", f"Each role and plugin is under `{COLLECTION}`.", *index)
    return built


def stale(root: Path, built: Mapping[str, str]) -> list[str]:
    """The paths that are missing, different or left over."""
    paths = [*root.glob(f"{FOLDER}/**/*.md"), *root.glob("roles/*/README.md")]
    found = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    return sorted(name for name in {*found, *built} if found.get(name) != built.get(name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the pages are not current")
    parser.add_argument("--output", type=Path, default=ROOT, help="the folder that holds docs and roles")
    options = parser.parse_args()
    try:
        built = files()
    except PackagingError as error:
        sys.exit(str(error))
    names = stale(options.output, built)
    if options.check and names:
        sys.exit(f"Not current: {', '.join(names)}. Run `make reference`.")
    for name in names:
        path = options.output / name
        if name in built:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(built[name], "utf-8")
        else:
            path.unlink()


if __name__ == "__main__":
    main()
