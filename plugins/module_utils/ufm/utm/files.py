"""The files that we keep beside UTM's own, in either mode."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ...service.folders import using


@contextlib.contextmanager
def replacing(path: Path, *, mode: int, draft: Path | None = None) -> Iterator[Path]:
    """Yields an empty draft, which takes the place of `path` only if the block succeeds."""
    draft = draft or path.with_name(f".{path.name}.new")
    with using(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        try:
            draft.touch(mode, exist_ok=False)
            draft.chmod(mode)
            yield draft
            with draft.open("rb") as stream:
                os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
