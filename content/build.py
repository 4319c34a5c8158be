"""Builds the monitoring role's dashboards from the sources here: python -m content.build [--check]."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path

from content import dashboards
from plugins.plugin_utils.content.shipped import LIBRARY

OUTPUT = LIBRARY.root / "dashboards"


def files() -> dict[str, str]:
    return {
        f"{stem}.json": json.dumps(model(), indent=1, sort_keys=True) + "\n" for stem, model in dashboards.ALL.items()
    }


def stale(output: Path, built: Mapping[str, str]) -> list[str]:
    """The files that are missing, different or left over."""
    found = {path.name: path.read_bytes() for path in output.glob("*")}
    wanted = {name: text.encode() for name, text in built.items()}
    return sorted(name for name in {*found, *wanted} if found.get(name) != wanted.get(name))


def write(output: Path, built: Mapping[str, str]) -> None:
    for name in stale(output, built):
        path = output / name
        if name in built:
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
