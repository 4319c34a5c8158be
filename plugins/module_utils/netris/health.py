"""What the controller's dashboard says of DPUs. Only "ok" is healthy, and no evidence is "unknown"."""

from __future__ import annotations

from typing import Any, NamedTuple

from .client import Json, Netris, NetrisRefused
from .names import is_dpu_name

UNKNOWN = "unknown"


class Check(NamedTuple):
    name: str
    status: str
    message: str


def heartbeats(netris: Netris) -> dict[str, str] | None:
    """By dpu1@server: "ok", the controller's other word, or "unknown", which a missing key also means.

    None where the controller has no such view.
    """
    rows = _dashboard(netris, "agent-heartbeats")
    if rows is None:
        return None
    found: dict[str, str] = {}
    for row in rows:
        name, beat = str(row.get("name")), row.get("healthMonitoring")
        if is_dpu_name(name) and found.get(name, "ok") == "ok":  # a second row never hides a bad one
            found[name] = _status(beat.get("port_status") if isinstance(beat, dict) else None)
    return found


def checks(netris: Netris) -> dict[str, list[Check]]:
    """By dpu1@server. A DPU may have a row of its own, or be named by checks in its server's row."""
    found: dict[str, list[Check]] = {}
    for row in _dashboard(netris, "hardware-health") or []:
        listed = row.get("checks")
        for check in listed if isinstance(listed, list) else []:
            if not isinstance(check, dict):
                check = {}
            owner = next(filter(is_dpu_name, (str(row.get("name")), str(check.get("hw_name")))), None)
            if owner:
                name = " ".join(str(part) for part in (check.get("check_name") or "A check", check.get("port")) if part)
                message = str(check.get("message") or "").strip()
                found.setdefault(owner, []).append(Check(name, _status(check.get("status")), message))
    return found


def _dashboard(netris: Netris, view: str) -> list[Json] | None:
    try:
        return netris.rows(f"/api/v2/dashboard/{view}")
    except NetrisRefused as error:
        if error.status == 404:  # These views are in no published API, so a release may lack them.
            return None
        raise


def _status(value: Any) -> str:
    return str(value or "").strip().lower() or UNKNOWN
