"""A tar's members, read once from start to end, within limits that a damaged header or a gzip bomb cannot lift."""

from __future__ import annotations

import gzip
import os
import tarfile
from collections.abc import Iterator
from typing import IO, Any, cast

CHUNK = 2**20
MAX_UNPACKED = 128 * 2**30
MAX_GROWTH = 100  # of unpacked over packed bytes. Programs reach about 5, and zeros 1,000
FREE_GROWTH = 256 * 2**20  # bytes on top of that, since a small tar is mostly padding
MAX_HEADER = 2**16  # of one member, with its long name and extended attributes
MAX_NAMES = 32 * 2**20  # characters of all members' names
MAX_GLOBAL_KEYS = 64  # tarfile copies them into every member


class TooLarge(tarfile.TarError):
    """Takes the limit that is passed."""


class _Forward:
    """The stream as tarfile sees it, which otherwise reads as much as a header claims, from wherever it says."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.tell = stream.tell
        self.last: bytes = b""
        self.header_room: int | None = MAX_HEADER  # None while a member's content is read

    def read(self, size: int) -> bytes:
        if size < 0:
            raise tarfile.ReadError("a member has a negative size")
        if self.header_room is not None:
            self.header_room -= size
            if self.header_room < 0:
                raise TooLarge(f"a member's header is larger than {MAX_HEADER >> 10} KiB")
        self.last = self._stream.read(size)
        return self.last

    def seek(self, position: int) -> None:
        if not self.tell() <= position <= MAX_UNPACKED:
            raise tarfile.ReadError("a member's size is wrong")
        self._stream.seek(position)

    def seekable(self) -> bool:
        return True


def members(stream: Any, max_members: int) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """Each member of an open file or GzipFile, with a plain file's content, which is valid until the next."""
    limit = min(MAX_UNPACKED, FREE_GROWTH + MAX_GROWTH * os.fstat(stream.fileno()).st_size)
    too_large = TooLarge(f"it unpacks to more than {limit >> 20:,} MiB, the limit for a file of its size")
    size = names = 0
    for count, (tar, member) in enumerate(_headers(_Forward(stream)), start=1):
        size += member.size
        names += len(member.name)
        if member.size < 0 or any(min(piece) < 0 for piece in cast(Any, member.sparse) or ()):
            raise tarfile.ReadError("a member has a negative size")
        if max(size, tar.offset) > limit:
            raise too_large
        if count > max_members:
            raise TooLarge(f"it holds more than {max_members:,} files")
        if names > MAX_NAMES or len(tar.pax_headers) > MAX_GLOBAL_KEYS:
            raise TooLarge("its files' names or attributes are too many or too long")
        yield member, tar.extractfile(member) if member.isfile() else None
    while isinstance(stream, gzip.GzipFile) and stream.read(CHUNK):  # gzip's checksum comes last
        if stream.tell() > limit:
            raise too_large


def _headers(source: _Forward) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    try:
        with tarfile.open(fileobj=cast(Any, source), mode="r:") as tar:
            while member := tar.next():
                cast(Any, tar).members.clear()  # it would keep them all
                source.header_room = None
                yield tar, member
                source.header_room = MAX_HEADER
    except (LookupError, OverflowError, RecursionError, ValueError):  # from tarfile, for extended headers
        raise tarfile.ReadError("a member's header is damaged") from None
    if any(source.last):  # tarfile takes a damaged header for the end, which is a block of zeros
        raise tarfile.ReadError("a member's header is damaged")
