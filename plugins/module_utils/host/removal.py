"""Deletes a folder below a root, and nothing outside it.

The root may be a link: it is where the user keeps the data. Below it, each folder is opened from its open parent and
never through a link, so a link or a mount that appears after the check leads nowhere.
"""

from __future__ import annotations

import contextlib
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from ..errors import InvalidInput


def check(root: Path, relative: str) -> None:
    """Refuses before any change what `remove` would stop at."""
    path = root.joinpath(*_names(relative))
    real = os.path.realpath(path)
    if real != os.path.join(os.path.realpath(root), relative):
        raise InvalidInput(f"{path} leads to {real} by a symbolic link, so it is not purged. Do that by hand.")
    for mount in _mount_points():
        if Path(mount).is_relative_to(real):
            raise _mounted(mount, path)


def remove(root: Path, relative: str, *, last: str = "") -> None:
    """A missing folder is no fault. The file named `last` outlasts the rest, so that a killed run leaves the mark."""
    check(root, relative)
    above = _names(relative)[:-1]
    try:
        with contextlib.suppress(FileNotFoundError), contextlib.ExitStack() as stack:
            parent = stack.enter_context(_opened(str(root), None))
            for step in above:
                parent = stack.enter_context(_opened(step, parent))
            _remove_folder(parent, root / relative, last)
    except OSError as error:
        error.filename = str(root / relative)  # it holds a bare name
        raise


def _names(relative: str) -> list[str]:
    names = relative.split("/")
    if "\0" in relative or not {"", ".", ".."}.isdisjoint(names):
        raise InvalidInput(f"{relative!r} is not a place below the data root, so it is not purged.")
    return names


@contextlib.contextmanager
def _opened(name: str, parent: int | None) -> Iterator[int]:
    descriptor = os.open(name, os.O_RDONLY | os.O_DIRECTORY | (0 if parent is None else os.O_NOFOLLOW), dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _remove_folder(parent: int, path: Path, last: str = "") -> None:
    with _opened(path.name, parent) as folder:
        if _mount_of(folder) != _mount_of(parent):
            raise _mounted(str(path), path)
        for name in sorted(os.listdir(folder), key=lambda name: name == last):
            with contextlib.suppress(FileNotFoundError):
                if stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
                    _remove_folder(folder, path / name)
                else:
                    os.unlink(name, dir_fd=folder)
    os.rmdir(path.name, dir_fd=parent)


def _mount_of(descriptor: int) -> object:
    """The device alone would not tell a bind mount."""
    found = re.search(r"^mnt_id:\s*(\d+)", Path(f"/proc/self/fdinfo/{descriptor}").read_text(), re.MULTILINE)
    return found[1] if found else os.fstat(descriptor).st_dev


def _mounted(mount: str, path: Path) -> InvalidInput:
    return InvalidInput(f"{mount} is a mount point, so {path} is not purged. Unmount it first.")


def _mount_points() -> list[str]:
    table = Path("/proc/self/mounts").read_text(errors="surrogateescape")
    escaped = [line.split(" ")[1] for line in table.split("\n") if line]
    return [re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path) for path in escaped]
