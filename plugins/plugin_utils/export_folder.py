"""A folder of exported files, beside which users may keep their own."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..module_utils.errors import InvalidInput, TelemetryError, listing
from ..module_utils.ufm.folders import locked, nearest, read_file, write_file

MANIFEST = ".aifabric-export.json"
_EXPORTED = re.compile(r"(rules|dashboards|prometheus)/[a-z0-9-]+\.(yml|json)")
_LARGEST = 256 << 20

Files = Mapping[str, str]


@dataclass(frozen=True)
class Change:
    """None is no file."""

    name: str
    before: str | None
    after: str | None


def plan(found: Files, ours: set[str], wanted: Files) -> list[Change]:
    """`ours` are the files that an earlier export wrote."""
    changes = [Change(name, found.get(name), wanted.get(name)) for name in sorted({*ours, *wanted})]
    changes = [change for change in changes if change.before != change.after]
    if foreign := [change.name for change in changes if change.before is not None and change.name not in ours]:
        raise InvalidInput(f"No export wrote {listing(foreign)}. Move that away, or export to another folder.")
    return changes


@dataclass(frozen=True)
class Folder:
    root: Path

    def sync(self, wanted: Callable[[Files], Files], *, check_mode: bool) -> tuple[list[str], list[Change]]:
        """The files that it now holds, and the changes. `wanted` gets the files of the last export."""
        self._require_writable(self.root)
        files, changes = self._plan(wanted)
        if check_mode or (not changes and self._listed() == set(files)):
            return sorted(files), changes
        with locked(str(self.root), timeout=60):
            files, changes = self._plan(wanted)  # another slice may have written since
            try:
                # Listed first, so that the files of an interrupted run are known as ours.
                self._list({*self._listed(), *files})
                for change in changes:
                    self._put(change.name, change.after)
                self._list(set(files))
            except (OSError, TelemetryError) as error:
                raise TelemetryError(f"The export is incomplete: {error} Run it again.", changed=True) from None
            if left := self._plan(wanted)[1]:
                raise TelemetryError(f"{left[0].name} is not as it was written. Run the export again.", changed=True)
        return sorted(files), changes

    def _plan(self, wanted: Callable[[Files], Files]) -> tuple[Files, list[Change]]:
        ours = self._listed()
        earlier = self._read(ours)
        files = wanted(earlier)
        changes = plan({**earlier, **self._read(set(files) - ours)}, ours, files)
        for change in changes:
            folder = (self.root / change.name).parent
            self._require_writable(folder)
            if change.after is None and folder.is_symlink():
                raise InvalidInput(
                    f"{change.name} is no longer exported, but {folder} is a symbolic link, so it is not deleted. "
                    "Do that by hand, and run again."
                )
        return files, changes

    def _read(self, names: set[str]) -> dict[str, str]:
        return {name: text for name in names if (text := read_file(self.root / name, _LARGEST)) is not None}

    def _listed(self) -> set[str]:
        text = read_file(self.root / MANIFEST)
        with contextlib.suppress(ValueError, KeyError, TypeError):
            names = set() if text is None else set(json.loads(text)["files"])
            if all(map(_EXPORTED.fullmatch, names)):
                return names
        raise InvalidInput(f"{self.root / MANIFEST} is damaged. Restore it, or export to an empty folder.")

    def _list(self, names: set[str]) -> None:
        self._put(MANIFEST, json.dumps({"files": sorted(names)}, indent=1) + "\n")

    def _put(self, name: str, text: str | None) -> None:
        path = self.root / name
        if text is None:
            path.unlink()
            return
        mode = path.stat().st_mode if path.exists() else 0o644  # Prometheus and Grafana run as other users
        path.parent.mkdir(exist_ok=True)
        write_file(path, text)
        path.chmod(mode)

    @staticmethod
    def _require_writable(folder: Path) -> None:
        existing = nearest(folder)
        if not os.path.isdir(existing) or not os.access(existing, os.W_OK):
            raise InvalidInput(f"{existing} is not a folder that this user can write. Export to another folder.")
