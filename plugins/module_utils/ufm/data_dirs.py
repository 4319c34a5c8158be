"""A TI's data outside its own folder: COMMON/HOST-PORT/data, beside a file that says whose it is.

The host's name is in the path because the common folder may be shared between hosts.
"""

from __future__ import annotations

import os
import socket
from pathlib import Path

from ..errors import InvalidInput
from . import folders, trees
from .folders import Folder

OWNER = "owner"


def choose(common: str, folder: Folder, port: int) -> str:
    common = folders.checked_root(common, "common_data_dir")
    folders.check_writable(common, "common_data_dir")
    if Path(common).resolve().is_relative_to(folder.path.parent.resolve()):
        raise InvalidInput(f"common_data_dir is inside {folder.path.parent}, which is ours. Give another folder.")
    used = [Path(path).parent for path in folder.read_record().data_dirs]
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


def _owned(folder: Folder) -> list[Path]:
    """Both the record and the place itself must say so."""
    return [Path(path) for path in folder.read_record().data_dirs if _is_owned(Path(path).parent, folder)]


def prepare(folder: Folder, data_dir: str | None) -> Path:
    if data_dir:
        folder.update(data_dirs=sorted({*folder.read_record().data_dirs, data_dir}))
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


def check_purge(folder: Folder) -> None:
    folder.check_purge()
    for path in _owned(folder):
        folders.check_removable(path.parent.parent, f"{path.parent.name}/{path.name}")


def purge(folder: Folder) -> None:
    check_purge(folder)
    for path in _owned(folder):
        with folders.using(path):
            if path.exists():
                folders.remove_tree(path)
            (path.parent / OWNER).unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
    folder.purge()
