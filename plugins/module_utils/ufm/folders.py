"""What is kept under the data root: for each service a private folder with its ini, its data and our record."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ..errors import InvalidInput, NotYet, TelemetryError
from ..waiting import wait_for

RECORD = "state.json"
MAX_FILE = 2**20


@dataclass(frozen=True)
class Record:
    """What the engine cannot tell the next run. Its file also marks the folder as ours."""

    initializing: bool = False  # the ini may be half-written
    outdated: str | None = None  # the id of a container whose ini was changed under it
    proven: str | None = None  # the id of the container that was seen to work


def checked_root(data_root: str) -> str:
    root = os.path.normpath(data_root)
    if not root.isprintable() or ":" in root or not os.path.isabs(root) or os.path.realpath(root) == "/":
        raise InvalidInput(f"data_root is {data_root!r}. Give the absolute path of a folder other than /, with no ':'.")
    return root


@contextlib.contextmanager
def _using(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Run with become: true." if isinstance(error, PermissionError) else "Check data_root and its disk."
        raise TelemetryError(f"{error.filename or path} cannot be used: {error.strerror or error}. {remedy}") from None


def check_writable(root: str) -> None:
    nearest = next(path for path in (Path(root), *Path(root).parents) if os.path.lexists(path))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        raise InvalidInput(f"{nearest} is not a folder that this user can write. Use become, or correct data_root.")


@contextlib.contextmanager
def locked(root: str, timeout: float) -> Iterator[None]:
    """Makes two runs on one host take turns. The lock ends with its process."""
    with _using(Path(root)):
        os.makedirs(root, mode=0o755, exist_ok=True)
        descriptor = os.open(root, os.O_RDONLY)

    def take() -> None:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NotYet("Another run is changing it.") from None

    try:
        wait_for(take, timeout=timeout, what=root, remedy="Run again when that one has ended.", interval=0.5)
        yield
    finally:
        os.close(descriptor)


def numbered_folders(parent: Path) -> set[int]:
    with _using(parent):
        return {int(path.name) for path in parent.glob("*") if path.name.isdecimal()}


@dataclass(frozen=True)
class Folder:
    root: str
    relative: str
    ini_name: str
    mounts: tuple[str, ...]  # subfolders, each mounted under its own name

    @property
    def path(self) -> Path:
        return Path(self.root, self.relative)

    @property
    def ini_path(self) -> Path:
        return self.path / "config" / self.ini_name

    @property
    def binds(self) -> list[str]:
        return [f"{self.path / name}:/{name}" for name in self.mounts]

    @property
    def is_ours(self) -> bool:
        return _read(self.path / RECORD) is not None

    def create(self) -> None:
        with _using(self.path):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.chmod(0o700)
            if not self.is_ours:
                self.write_record(Record())
            for name in self.mounts:
                (self.path / name).mkdir(exist_ok=True)

    def read_record(self) -> Record:
        try:
            stored = json.loads(_read(self.path / RECORD) or "{}")
            return Record(**{field.name: stored[field.name] for field in fields(Record) if field.name in stored})
        except (ValueError, TypeError):  # forgetting costs one more wait for proof
            return Record()

    def write_record(self, record: Record) -> None:
        _write(self.path / RECORD, json.dumps({"format": 1, **asdict(record)}) + "\n")

    def read_ini(self) -> str | None:
        """None until an init has finished."""
        return None if self.read_record().initializing else _read(self.ini_path) or None

    def write_ini(self, text: str) -> None:
        _write(self.ini_path, text)

    def discard_ini(self) -> None:
        with _using(self.ini_path):
            self.ini_path.unlink(missing_ok=True)

    def check_purge(self) -> None:
        """rmtree follows no link inside the folder, but would follow one above it, and descend into mounts."""
        real = os.path.realpath(self.path)
        if real != os.path.join(os.path.realpath(self.root), self.relative):
            raise InvalidInput(f"{self.path} leads to {real} by a symbolic link, so it is not purged. Do that by hand.")
        for mount in _mount_points():
            if Path(mount).is_relative_to(real):
                raise InvalidInput(f"{mount} is a mount point, so {self.path} is not purged. Unmount it first.")

    def purge(self) -> None:
        self.check_purge()
        with _using(self.path):
            # The record goes last, so that the next run still knows a half-purged folder as ours.
            for child in sorted(self.path.iterdir(), key=lambda path: path.name == RECORD):
                if child.is_dir() and not child.is_symlink():
                    shutil.rmtree(child)
                else:
                    child.unlink()
            self.path.rmdir()


def _mount_points() -> list[str]:
    table = Path("/proc/self/mounts").read_text(errors="surrogateescape")
    escaped = [line.split(" ")[1] for line in table.split("\n") if line]
    return [re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path) for path in escaped]


def _read(path: Path) -> str | None:
    with _using(path), contextlib.suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as stream:
        content = stream.read(MAX_FILE + 1)
        if len(content) > MAX_FILE:
            raise TelemetryError(f"{path} is larger than {MAX_FILE >> 20} MiB. Repair or remove it.")
        return content.decode(errors="surrogateescape")
    return None


def _write(path: Path, text: str) -> None:
    """All or nothing, and readable by the file's owner alone, who stays the same."""
    draft = path.with_name(f".{path.name}.new")
    with _using(path):
        draft.unlink(missing_ok=True)
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
                with contextlib.suppress(FileNotFoundError, PermissionError):
                    os.fchown(stream.fileno(), path.stat().st_uid, path.stat().st_gid)
                stream.write(text.encode(errors="surrogateescape"))
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
