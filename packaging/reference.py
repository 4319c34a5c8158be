"""Writes docs/reference and the roles' READMEs from what ansible-doc shows."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import yaml

from markdown_text import Json, code, default_of, flattened, literal, meaning, prose, table, type_of
from programs import ROOT, PackagingError, run

COLLECTION = "aifabric.telemetry"
FOLDER = "docs/reference"
NOTICE = "<!-- Written by `make reference`. Edit the plugin's documentation or the role's meta files. -->"
TITLES = {"module": "Modules", "inventory": "Inventory plugins", "lookup": "Lookups", "filter": "Filters"}
_INHERITED = re.compile(r"\{\{ hostvars\[_monitoring_source\]\.\w+ \| default\((.*)\) \}\}")


def page(*blocks: str) -> str:
    return "\n\n".join(filter(None, (NOTICE, *blocks))) + "\n"


def section(title: str, body: str) -> str:
    return body and f"## {title}\n\n{body}"


def paragraphs(description: str | list[str]) -> list[str]:
    return [prose(text) for text in ([description] if isinstance(description, str) else description)]


def plugin_page(kind: str, name: str, plugin: Json) -> str:
    doc = plugin["doc"]
    options = [(code(key), type_of(o), default_of(o), meaning(o)) for key, o in flattened(doc.get("options") or {})]
    returns = [(code(key), type_of(o), meaning(o)) for key, o in flattened(plugin.get("return") or {})]
    support = [f"{code(key)}: {value['support']}" for key, value in sorted(doc.get("attributes", {}).items())]
    return page(
        f"# {COLLECTION}.{name} ({kind})",
        prose(doc["short_description"]) + ".",
        *paragraphs(doc["description"]),
        f"Needs {'; '.join(paragraphs(doc['requirements']))}." if doc.get("requirements") else "",
        f"Support for {', '.join(support)}." if support else "",
        section("Options", table(("Option", "Type", "Default", "Meaning"), options) if options else ""),
        section("Notes", "\n".join(f"- {note}" for note in paragraphs(doc.get("notes", [])))),
        section("Examples", f"```yaml\n{plugin['examples'].strip()}\n```"),
        section("Returns", table(("Key", "Type", "Meaning"), returns) if returns else ""),
    )


def role_default(name: str, option: Json, defaults: Json) -> str:
    if name not in defaults:
        return default_of(option)
    inherited = _INHERITED.fullmatch(str(defaults[name]))
    return f"the cluster's, or {code(inherited[1].strip(chr(39)))}" if inherited else literal(defaults[name])


def role_page(name: str, summary: str, entries: Json) -> str:
    path = ROOT / f"roles/{name}/defaults/main.yml"
    defaults = (path.exists() and yaml.safe_load(path.read_bytes())) or {}
    order = sorted(entries, key=lambda entry: (entry != "main", entry))
    users: dict[tuple[str, ...], list[str]] = {}  # a variable has one row, unless its meaning differs by entry point
    for entry in order:
        for key, option in flattened(entries[entry].get("options") or {}):
            row = (code(key), type_of(option), role_default(key, option, defaults), meaning(option))
            users.setdefault(row, []).append(entry)
    does = [
        (code(entry), f"{prose(entries[entry]['short_description'])}. {prose(entries[entry].get('description', ''))}")
        for entry in order
    ]
    rows = [(*row, "all" if used == order else ", ".join(used)) for row, used in sorted(users.items())]
    return page(
        f"# {COLLECTION}.{name} (role)",
        summary,
        section("Entry points", table(("`tasks_from`", "Does"), does)),
        section("Variables", table(("Variable", "Type", "Default", "Meaning", "Entry points"), rows) if rows else ""),
    )


def role_readme(name: str, summary: str) -> str:
    return page(
        f"# {COLLECTION}.{name}",
        summary,
        f"The collection's [playbooks](../../docs/playbooks.md) run this role. Its entry points and variables are in "
        f"[the reference](../../{FOLDER}/role/{name}.md), and in `ansible-doc -t role {COLLECTION}.{name}`.",
    )


def documentation() -> dict[str, Json]:
    """Each kind's plugins by short name."""
    dump = json.loads(run("ansible-doc", "--metadata-dump", COLLECTION, remedy="Correct that documentation."))["all"]
    prefix = f"{COLLECTION}."
    found: dict[str, Json] = {
        kind: {key.removeprefix(prefix): doc for key, doc in sorted(dump[kind].items()) if key.startswith(prefix)}
        for kind in (*TITLES, "role")
    }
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
    index = [section("Roles", table(("Name", "Does"), roles))]
    for kind, title in TITLES.items():
        rows = []
        for name, plugin in docs[kind].items():
            built[f"{FOLDER}/{kind}/{name}.md"] = plugin_page(kind, name, plugin)
            rows.append((f"[{name}]({kind}/{name}.md)", prose(plugin["doc"]["short_description"])))
        index.append(section(title, table(("Name", "Does"), rows)))
    built[f"{FOLDER}/README.md"] = page("# Reference", f"Each name is under `{COLLECTION}`.", *index)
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
