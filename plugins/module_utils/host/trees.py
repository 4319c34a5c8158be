"""Copies and moves folders' contents in a way that can be interrupted and repeated. Links are never followed."""

from __future__ import annotations

import contextlib
import errno
import filecmp
import itertools
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path


def _walk(source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    """Folders, files and links, parents first, each with its place under `target`."""
    source, target = source.resolve(), target.resolve()

    def below(folder: Path) -> Iterator[tuple[Path, Path]]:
        with contextlib.suppress(FileNotFoundError):  # a running TI rotates its files
            for path in sorted(folder.iterdir()):
                if path != target and (path.is_symlink() or path.is_file() or path.is_dir()):
                    yield path, target / path.relative_to(source)
                    if _is_folder(path):
                        yield from below(path)

    return iter(()) if source == target else below(source)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_newer(path: Path, copy: Path) -> bool:
    if not os.path.lexists(copy):
        return True
    ours, theirs = copy.lstat(), path.lstat()
    return (theirs.st_mtime_ns, theirs.st_size) > (ours.st_mtime_ns, ours.st_size)


def _copy_owner(path: Path, copy: Path) -> None:
    with contextlib.suppress(PermissionError):
        os.lchown(copy, path.lstat().st_uid, path.lstat().st_gid)


def _copy_one(path: Path, copy: Path) -> None:
    if _is_folder(path):
        if not _is_folder(copy):
            copy.mkdir(mode=stat.S_IMODE(path.stat().st_mode))
            _copy_owner(path, copy)
        return
    draft, before = copy.with_name(".aifabric-copy"), path.lstat()
    draft.unlink(missing_ok=True)
    try:
        shutil.copy2(path, draft, follow_symlinks=False)
        # With the time from before the copy, a file that grew meanwhile is copied again.
        os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns), follow_symlinks=False)
        _copy_owner(path, draft)
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)


def bytes_to_copy(source: Path, target: Path) -> int:
    total = 0
    for path, place in _walk(source, target):
        with contextlib.suppress(FileNotFoundError):
            total += path.lstat().st_size if _is_newer(path, place) else 0
    return total


def copy(source: Path, target: Path) -> None:
    """Only what is new or newer, so that a second pass is short."""
    for path, place in _walk(source, target):
        with contextlib.suppress(FileNotFoundError):
            if _is_folder(path) or _is_newer(path, place):
                _copy_one(path, place)


def move(source: Path, target: Path) -> None:
    """Overwrites nothing: a file whose name is taken by another gets a number."""
    folders = []
    for path, place in _walk(source, target):
        if _is_folder(path):
            _copy_one(path, place)
            folders.append(path)
        elif path.is_file() and place.is_file() and not place.is_symlink() and filecmp.cmp(path, place, shallow=False):
            path.unlink()
        else:
            names = itertools.chain([place], (Path(f"{place}.{number}") for number in itertools.count(1)))
            _move_one(path, next(name for name in names if not os.path.lexists(name)))
    for folder in reversed(folders):
        with contextlib.suppress(OSError):  # a mount point, or one that holds a socket
            folder.rmdir()


def _move_one(path: Path, place: Path) -> None:
    try:
        path.rename(place)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_one(path, place)
        if not place.is_symlink():
            with place.open("rb") as stream:
                os.fsync(stream.fileno())
        path.unlink()
