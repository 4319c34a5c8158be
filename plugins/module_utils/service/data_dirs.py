"""A TI's data outside its own folder: COMMON/HOST-PORT/data, beside a file that says whose it is.

The host's name is in the path because the common folder may be shared between hosts.
"""

from __future__ import annotations

import os
import socket
from collections.abc import Collection
from pathlib import Path

from ..errors import InvalidInput
from ..host import disk, removal, trees
from . import folders
from .folders import Folder

OWNER = "owner"
NO_FOLDER = "none"  # as a folder's option, which keeps the present one when it is unset


def wanted(common: str | None, folder: Folder, port: int, in_use: Collection[str | None]) -> str | None:
    """None is the TI's own folder. `in_use` has the place that it runs with, or nothing once it has been removed."""
    if not common:
        places = [path for path in _recorded(folder) if str(path) in in_use] if in_use else _filled(folder)
        common = str(places[0].parent.parent) if places else NO_FOLDER
    return None if common == NO_FOLDER else choose(common, folder, port)


def choose(common: str, folder: Folder, port: int) -> str:
    common = folders.checked_root(common, "common_data_dir")
    folders.check_writable(common, "common_data_dir")
    if Path(common).resolve().is_relative_to(folder.path.parent.resolve()):
        raise InvalidInput(f"common_data_dir is inside {folder.path.parent}, which is ours. Give another folder.")
    used = [path.parent for path in _recorded(folder)]
    home = next((path for path in used if path.parent == Path(common)), Path(common, f"{socket.gethostname()}-{port}"))
    with folders.using(home):
        is_free = not os.path.lexists(home) or not any(path.name != f".{OWNER}.new" for path in home.iterdir())
    if not is_free and not _is_owned(home, folder):
        raise InvalidInput(f"{home} holds files that are not this TI's. Move them, or give another common_data_dir.")
    return str(home / "data")


def _owner(folder: Folder) -> str:
    return f"{folder.path.resolve()}\n"


def _is_owned(home: Path, folder: Folder) -> bool:
    return folders.read_file(home / OWNER) == _owner(folder)


def _recorded(folder: Folder) -> list[Path]:
    """Only what `choose` could have returned: a record can be damaged, or edited."""
    stored = folder.read_record().data_dirs
    texts = [text for text in stored if isinstance(text, str)] if isinstance(stored, list) else []
    paths = [Path(text) for text in texts if text.isprintable() and text == os.path.normpath(text)]
    return [path for path in paths if path.is_absolute() and path.name == "data" and len(path.parents) > 2]


def _owned(folder: Folder) -> list[Path]:
    """Both the record and the place itself must say so."""
    return [path for path in _recorded(folder) if _is_owned(path.parent, folder)]


def _filled(folder: Folder) -> list[Path]:
    with folders.using(folder.path):
        return [path for path in _owned(folder) if path.is_dir() and any(path.iterdir())]


def needs(folder: Folder, data_dir: str | None) -> list[disk.Need]:
    """The room that `gather` takes. A move within a file system takes none."""
    target, found = folder.place("data", data_dir), []
    for source in (folder.place("data"), *_owned(folder)):
        with folders.using(source):
            if source.is_dir() and source.stat().st_dev != folders.nearest(target).stat().st_dev:
                size = trees.bytes_to_copy(source, target)
                found.append(disk.Need(str(target), size, f"the data from {source}", "choose another common_data_dir"))
    return [need for need in found if need.size]


def prepare(folder: Folder, data_dir: str | None) -> Path:
    if data_dir:
        folder.update(data_dirs=sorted({*map(str, _recorded(folder)), data_dir}))
        home = Path(data_dir).parent
        with folders.using(home):
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            folders.write_file(home / OWNER, _owner(folder))
            Path(data_dir).mkdir(exist_ok=True)
    return folder.place("data", data_dir)


def gather(folder: Folder, data_dir: str | None) -> None:
    """Moves the data to `data_dir` from wherever it was before. No container may be writing it."""
    target = prepare(folder, data_dir)
    for source in (folder.place("data"), *_owned(folder)):
        with folders.using(target):
            trees.move(source, target)


def _in_common(data_dir: Path) -> tuple[Path, str]:
    return data_dir.parent.parent, f"{data_dir.parent.name}/{data_dir.name}"


def check_purge(folder: Folder) -> None:
    folder.check_purge()
    for path in _owned(folder):
        removal.check(*_in_common(path))


def purge(folder: Folder) -> None:
    check_purge(folder)
    for path in _owned(folder):
        with folders.using(path):
            removal.remove(*_in_common(path))
            (path.parent / OWNER).unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
    folder.purge()
