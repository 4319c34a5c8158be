"""Pending states: those that a run is giving to a host's TIs in UTM, noted on the host until UTM shows them.

UTM does not say who paused a TI. Without this note, a run that was killed after pausing or adding one would leave
what looks like an operator's pause, which later runs respect. The rollout writes it; the modules only read it.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ...errors import InvalidInput
from ...service import folders

STATES = ("running", "paused")


def _path(data_root: str) -> Path:
    return Path(folders.checked_root(data_root), "utm-intents.json")


def read(data_root: str) -> dict[str, str]:
    """By port."""
    text = folders.read_file(_path(data_root))
    try:
        states = json.loads(text)["intents"] if text else {}
        if not all(port.isdecimal() and state in STATES for port, state in states.items()):
            raise ValueError(states)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InvalidInput(
            f"{_path(data_root)} is damaged. Delete it, and check in UTM which of the host's TIs should be paused."
        ) from None
    return dict(states)


def report(data_root: str) -> dict[str, Any]:
    return {"intents": read(data_root), "intents_file": str(_path(data_root))}
