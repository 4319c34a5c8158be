"""Archives and packages on the host, which a module reads as another user than the one who put them there."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import InvalidInput
from ..service import folders

OTHER_PLACE = (
    "Keep the file on a local disk, or, for a copy that Ansible makes, set ansible_remote_tmp to a folder on one, "
    "such as /var/tmp/ansible-USER."
)


def remedy(error: OSError) -> str:
    if isinstance(error, PermissionError) and os.geteuid() == 0:
        return f"{folders.ROOT_IS_REFUSED} {OTHER_PLACE}"
    return "Check its path and its disk."


@contextlib.contextmanager
def reading(path: str) -> Iterator[None]:
    """While an archive goes to the engine, an OSError would pass for the engine's."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read on the host: {error.strerror or error}. {remedy(error)}") from None


class Upload(io.FileIO):
    """A file to send, whose faults stay its own."""

    def __init__(self, path: str) -> None:
        with reading(path):
            super().__init__(path)

    def read(self, size: int | None = -1, /) -> bytes:
        with reading(str(self.name)):
            return super().read(size)


def check_readable(path: str) -> None:
    Upload(path).close()


def check_copy_folder(folder: str) -> None:
    """Before the copy. Only root reads it from there: for any other user Ansible finds a place that works."""
    existing = folders.nearest(Path(folder))
    if os.geteuid() == 0 and not os.access(existing, os.X_OK):
        raise InvalidInput(
            f"Ansible would copy the archive to {folder}, and {existing} cannot be read on the host. "
            f"{folders.ROOT_IS_REFUSED} Set ansible_remote_tmp to a local folder, such as /var/tmp/ansible-USER."
        )
