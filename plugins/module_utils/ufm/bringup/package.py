"""The bring-up package: checked on the controller, and unpacked on a host once for each content."""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from ...docker import tars
from ...errors import InvalidInput, TelemetryError, shortened
from ...host import removal

CHUNK = 2**20
MAX_MEMBERS = 500_000
MAX_DEPTH = 100
STORE = "bringup/packages"
DRAFT, DOOMED = "unpacking", "deleting"
_OURS = re.compile(rf"[0-9a-f]{{16}}|{DRAFT}|{DOOMED}")
ELF_MACHINES = {b"\x3e\x00": "x86_64", b"\xb7\x00": "aarch64"}


@dataclass(frozen=True)
class Package:
    name: str
    digest: str  # of the file, and so the name of its folder on a host
    size: int  # unpacked, in bytes
    architectures: list[str]  # of the programs in it; none if it holds only scripts


def read_package(path: str) -> Package:
    size, machines = 0, set()
    with _reading(path):
        for _, member, content in _members(path):
            size += member.size
            if content and (head := content.read(20)).startswith(b"\x7fELF") and head[18:] in ELF_MACHINES:
                machines.add(ELF_MACHINES[head[18:]])
        if not size:
            raise tarfile.TarError("it is empty")
        return Package(os.path.basename(path), _digest(path), size, sorted(machines))


def _digest(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as stream:
        while chunk := stream.read(CHUNK):
            digest.update(chunk)
    return digest.hexdigest()[:16]


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, tarfile.TarError, zlib.error) as error:
        cause = shortened(str(error))
        raise InvalidInput(f"The package {path} is corrupt or unsafe: {cause}. Fetch the tar.gz again.") from None
    except OSError as error:
        raise InvalidInput(f"{error.filename or path}: {error.strerror}. Check that path and its disk.") from None


def _members(path: str) -> Iterator[tuple[PurePosixPath, tarfile.TarInfo, IO[bytes] | None]]:
    """Only members that stay inside the folder. A link may point anywhere, as nothing is written through it."""
    files: set[str] = set()  # as text, which takes a fraction of a path's memory
    links: set[PurePosixPath] = set()
    with gzip.open(path) as stream:
        for member, content in tars.members(stream, MAX_MEMBERS):
            name = PurePosixPath(member.name)
            if len(name.parts) > MAX_DEPTH:
                raise tarfile.TarError(f"its folders are nested more than {MAX_DEPTH} deep")
            if name.is_absolute() or ".." in name.parts or not links.isdisjoint((name, *name.parents)):
                raise tarfile.TarError(f"{member.name!r} leads out of its folder")
            if member.issym() and name.parts and str(name) not in files:
                links.add(name)
            elif member.isfile() or (member.islnk() and str(PurePosixPath(member.linkname)) in files):
                files.add(str(name))
            elif not member.isdir():
                raise tarfile.TarError(f"{member.name!r} is no file, folder or link of the package's own")
            yield name, member, content


class PackageStore:
    """A host's unpacked packages. One gets its name only when it is complete."""

    def __init__(self, root: str) -> None:
        self._root = Path(root)
        self.path = Path(root, STORE)

    def has(self, digest: str) -> bool:
        return os.path.isdir(self.path / digest)

    def home(self, digest: str) -> Path:
        return self.path / digest

    def unpack(self, package: Package, source: str) -> None:
        draft = self.path / DRAFT
        with _reading(source):
            if _digest(source) != package.digest:
                raise InvalidInput(f"{package.name} changed, or was damaged on its way to the host. Run again.")
            removal.remove(self.path, DRAFT)
            draft.mkdir(mode=0o755, parents=True)
            try:
                if shutil.disk_usage(draft).free < package.size:
                    raise TelemetryError(f"{package.name} needs {package.size >> 20} MiB in {self.path}. Free them.")
                for name, member, content in _members(source):
                    _extract(draft, name, member, content)
                _top(draft).rename(self.home(package.digest))
            finally:
                removal.remove(self.path, DRAFT)

    def keep_only(self, digests: Collection[str]) -> None:
        self._delete(set(self._folders()) - set(digests), self.path, "")

    def needs_purge(self) -> bool:
        """Refuses a store that cannot be purged. What is not named like a package is not ours, and stays."""
        with _reading(str(self.path)):
            if not self.path.is_dir() or (not self._folders() and any(self.path.iterdir())):
                return False
        removal.check(self._root, STORE)
        return True

    def purge(self) -> None:
        self._delete(set(self._folders()), self._root, f"{STORE}/")
        with contextlib.suppress(OSError):  # what else is in there is not ours
            self.path.rmdir()
            self.path.parent.rmdir()

    def _delete(self, names: set[str], root: Path, below: str) -> None:
        """Each is renamed first, since half a package must not keep its name."""
        with _reading(str(self.path)):
            removal.remove(root, below + DOOMED)
            for name in sorted(names - {DOOMED}):
                removal.check(root, below + name)
                (self.path / name).rename(self.path / DOOMED)
                removal.remove(root, below + DOOMED)

    def _folders(self) -> list[str]:
        folders = (path for path in self.path.glob("*") if path.is_dir() and not path.is_symlink())
        return sorted(path.name for path in folders if _OURS.fullmatch(path.name))


def _extract(folder: Path, name: PurePosixPath, member: tarfile.TarInfo, content: IO[bytes] | None) -> None:
    """Owners, set-id bits and others' right to write are dropped."""
    path = folder / name
    (path if member.isdir() else path.parent).mkdir(mode=0o755, parents=True, exist_ok=True)
    if member.issym():
        path.symlink_to(member.linkname)
    elif member.islnk():
        os.link(folder / member.linkname, path)
    elif content:
        with path.open("wb") as stream:
            shutil.copyfileobj(content, stream, CHUNK)
            stream.flush()
            os.fsync(stream.fileno())
        path.chmod(member.mode & 0o755 | 0o600)


def _top(folder: Path) -> Path:
    """The folder that holds bin/, whether or not the archive wraps its content in one."""
    children = list(folder.iterdir())
    wraps = len(children) == 1 and children[0].name != "bin" and children[0].is_dir() and not children[0].is_symlink()
    return children[0] if wraps else folder
