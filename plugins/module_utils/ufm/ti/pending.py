"""The states that a run owes to a host's TIs in UTM, kept on the host until UTM shows them.

UTM does not say who paused a TI. Without this record, a run that was killed after pausing or adding one would leave
what looks like an operator's pause, which later runs respect.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...errors import InvalidInput
from ...service import folders

STATES = ("running", "paused")


def _path(data_root: str) -> Path:
    return Path(folders.checked_root(data_root), "utm-intents.json")


def _checked(intents: Mapping[Any, Any]) -> dict[str, str]:
    if not all(str(port).isdecimal() and state in STATES for port, state in intents.items()):
        raise ValueError(intents)
    return {str(port): state for port, state in intents.items()}


def read(data_root: str) -> dict[str, str]:
    """By port."""
    text = folders.read_file(_path(data_root))
    try:
        return _checked(json.loads(text)["intents"]) if text else {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InvalidInput(
            f"{_path(data_root)} is damaged. Delete it, and check in UTM which of the host's TIs should be paused."
        ) from None


def replace(data_root: str, intents: Mapping[Any, Any], *, check_mode: bool) -> dict[str, Any]:
    try:
        after = _checked(intents)
    except ValueError:
        raise InvalidInput(f"intents is {intents}. Give ports, each with running or paused.") from None
    before = read(data_root)
    path = _path(data_root)
    if before != after and not check_mode:
        with folders.using(path):
            if after:
                path.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
                folders.write_file(path, json.dumps({"format": 1, "intents": after}) + "\n")
            else:
                path.unlink()
        after = read(data_root)
    return {"changed": before != after, "intents": after, "diff": {"before": before, "after": after}}
