"""Builds the monitoring role's files from the sources here: python -m content.build [--check]."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from content import check, dashboards

OUTPUT = check.SOURCES.root.parent / "roles" / "monitoring" / "files"
FOLDERS = ("rules", "parameters", "dashboards")


def files() -> dict[str, str]:
    """The text under each path of the output. Rules stay templates, since users choose the thresholds."""
    with tempfile.TemporaryDirectory() as folder:
        check.write_rules(Path(folder), check.SOURCES.rule_names())  # for its refusals
    built = {}
    for kind in ("rules", "parameters"):
        for path in sorted(check.SOURCES.root.glob(f"{kind}/*.yml")):
            notice = f"# Built from content/{kind}/{path.name} by `python -m content.build`. Edit that file.\n"
            built[f"{kind}/{path.name}"] = notice + path.read_text("utf-8")
    for stem, model in dashboards.ALL.items():
        built[f"dashboards/{stem}.json"] = json.dumps(model(), indent=1, sort_keys=True) + "\n"
    return built


def stale(output: Path, built: Mapping[str, str]) -> list[str]:
    """The paths that are missing, different or left over."""
    paths = [path for folder in FOLDERS for path in (output / folder).rglob("*") if path.is_file()]
    found = {path.relative_to(output).as_posix(): path.read_bytes() for path in paths}
    wanted = {name: text.encode() for name, text in built.items()}
    return sorted(name for name in {*found, *wanted} if found.get(name) != wanted.get(name))


def write(output: Path, built: Mapping[str, str]) -> None:
    for name in stale(output, built):
        path = output / name
        if name in built:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(built[name].encode())
        else:
            path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the output is not current")
    if not parser.parse_args().check:
        write(OUTPUT, files())
    elif names := stale(OUTPUT, files()):
        sys.exit(f"Not current in {OUTPUT}: {', '.join(names)}. Run python -m content.build.")


if __name__ == "__main__":
    main()
