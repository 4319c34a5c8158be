"""Hosts that are gone for good: they leave UTM and Prometheus without being reached."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from ...module_utils.errors import listing
from ..settings.resolver import Settings
from ..steps.task import Run, Task
from .plans import HostPlan

SUGGESTIONS = 3


def runs_tis(run: Run) -> bool:
    """In a user's own play, every host that gets the role does."""
    is_retired = run.host.lower() in map(str.lower, run.settings["ufm_telemetry_retired_hosts"])
    return not is_retired and (not run.playbook or run.settings.is_in("ufm_telemetry"))


def can_retire(run: Run) -> bool:
    """Any such host can say where UTM and Prometheus are."""
    return not run.playbook or run.settings.is_in("ufm_telemetry") or run.settings.is_in("utm_hosts")


def addresses(settings: Settings, retired: Sequence[str], staying: Sequence[HostPlan]) -> list[str]:
    """All that they may be registered under, except what a replacement has taken over."""
    names, inventory = set(map(str.lower, retired)), settings.inventory
    known = [inventory.settings(host) for host in inventory.group("all") if host.lower() in names]
    found = [each for host in known for each in (host["ufm_telemetry_address"], host.variables.get("ansible_host"))]
    in_use = {plan.address for plan in staying if plan.name.lower() not in names}
    return [str(address) for address in dict.fromkeys([*retired, *found]) if address and address not in in_use]


def note_matches(task: Task, retired: Sequence[str], known: Sequence[str], *, is_last: bool) -> None:
    """After the last service, says which names none of them had."""
    task.notes.put("retired", task.service.key, list(known))
    if is_last:
        seen = [name for names in task.notes.all("retired").values() for name in names]
        if text := unmatched(retired, [*task.settings.inventory.group("all"), *seen]):
            task.remark(text)


def unmatched(names: Sequence[str], known: Sequence[str]) -> str:
    """A sentence, or nothing. It is no fault: a name that stays in the inventory matches only in its first run."""
    spelled = {str(name).lower(): str(name) for name in known}
    strangers = [name for name in names if name.lower() not in spelled]
    if not strangers:
        return ""
    near = [
        spelled[match] for name in strangers[:SUGGESTIONS] for match in difflib.get_close_matches(name.lower(), spelled)
    ]
    similar = f" Similar names: {listing(list(dict.fromkeys(near)))}." if near else ""
    return (
        f"ufm_telemetry_retired_hosts names {listing(strangers)}, which matches nothing in the inventory, in UTM or "
        f"in Prometheus. Correct the name, or drop it if an earlier run has retired it.{similar}"
    )
