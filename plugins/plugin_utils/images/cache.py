"""Reads an image archive once in a run, however many hosts and tasks ask."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, Callable

from ...module_utils.docker.archive import read_archive
from ...module_utils.errors import InvalidInput


def describe(path: str, cache_folder: str) -> list[dict[str, Any]]:
    """The archive's images."""
    return list(read_once(path, cache_folder, "image", lambda path: [asdict(image) for image in read_archive(path)]))


def read_once(path: str, cache_folder: str, kind: str, read: Callable[[str], Any]) -> Any:
    """Forks share no memory, so the first one leaves its answer, or its refusal, in a file."""
    status = os.stat(path)
    version = (os.path.realpath(path), status.st_ino, status.st_size, status.st_mtime_ns)
    entry = Path(cache_folder, f"{kind}-{hashlib.sha256(repr(version).encode()).hexdigest()}.json")
    with entry.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not entry.exists():
            draft = entry.with_suffix(".new")
            draft.write_text(json.dumps(_read(path, read)))
            draft.replace(entry)
    answer = json.loads(entry.read_text())
    if "refusal" in answer:
        raise InvalidInput(answer["refusal"])
    return answer["content"]


def _read(path: str, read: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return {"content": read(path)}
    except InvalidInput as error:
        return {"refusal": str(error)}
