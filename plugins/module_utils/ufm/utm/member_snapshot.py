"""UTM's members, groups and pauses, kept in a file across a restart that may make UTM forget them.

Call `save` before stopping UTM, and `restore` once it replies again. The file exists only in between, so a run that
finds it has a killed run's work to finish.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from ...errors import TelemetryError, TimedOut, listing
from ...service.folders import MAX_RECORD, read_file, using
from .client import UtmClient, UtmRefused
from .files import replacing
from .members import Goal, reconcile, summary
from .status import Member, canonical_url, is_unmanaged_group

FILE_NAME = "members.json"
PATIENCE = 2  # seconds, so that one lost request is not taken for a dead UTM
UP = ("running", "paused")


def pending(path: str | Path) -> bool:
    return os.path.exists(path)


def discard(path: str | Path) -> None:
    with using(Path(path)):
        Path(path).unlink(missing_ok=True)


def read_members(utm: UtmClient) -> dict[str, Member] | None:
    """None when UTM does not reply. It changes nothing, so it also serves to refuse early and in check mode."""
    try:
        return utm.first_members(PATIENCE)
    except TimedOut:
        return None
    except TelemetryError as error:
        raise TelemetryError(f"UTM was not restarted, since its members cannot be saved. {error}") from None


def save(utm: UtmClient, path: str | Path) -> list[str]:
    """Returns warnings. An earlier snapshot wins over what UTM shows now, which may be emptied or half-restored."""
    if pending(path):
        members = load(path)
        with contextlib.suppress(TelemetryError):  # a new UTM that cannot be read must not block its own rollback
            members = {**utm.members(), **members}
    elif (live := read_members(utm)) is not None:
        members = live
    else:
        return [f"{utm.source} did not reply, so its members could not be saved. Register the TIs again."]
    with replacing(Path(path), mode=0o600) as draft:
        draft.write_text(json.dumps({"format": 1, "members": summary(members)}) + "\n")
    return []


def restore(utm: UtmClient, path: str | Path, wait_timeout: float) -> list[str]:
    """Returns warnings. Members that UTM has gained stay, and only those that were up are waited for."""
    saved = load(path)
    if not saved:
        discard(path)
        return []
    try:
        warnings = _register(utm, saved, wait_timeout)
    except TelemetryError as error:
        raise TelemetryError(
            f"UTM's members are not restored. {error} The next run tries again; to give them up, delete {path}.",
            changed=True,
        ) from None
    discard(path)
    return warnings


def _register(utm: UtmClient, saved: Mapping[str, Member], wait_timeout: float) -> list[str]:
    seen = utm.first_members(wait_timeout)
    goals = {key: Goal(m.url, _group(m), m.status) for key, m in saved.items() if m.status in UP}
    for key in sorted(saved.keys() - goals.keys() - seen.keys()):
        with contextlib.suppress(UtmRefused):  # the last read tells
            utm.send("add", saved[key].url, _group(saved[key]))
    try:
        reconcile(utm, goals, prune=False, wait_timeout=wait_timeout, check_mode=False)
    except TelemetryError:
        if not _only_some_went_down(goals, utm.members()):
            raise

    seen = utm.members()
    warnings = []
    if lost := [member.url for key, member in saved.items() if key not in seen]:
        warnings.append(f"UTM did not take back {listing(lost)}, which did not run before. Add each once it runs.")
    if down := [goal.url for key, goal in goals.items() if key in seen and seen[key].status not in UP]:
        warnings.append(f"UTM has its members again, but {listing(down)} stopped replying meanwhile. Check each.")
    return warnings


def _only_some_went_down(goals: Mapping[str, Goal], seen: Mapping[str, Member]) -> bool:
    """A TI that dies during the restart is no fault of UTM's, and must not fail every later run."""
    if not goals.keys() <= seen.keys():
        return False
    up = [(goal, seen[key]) for key, goal in goals.items() if seen[key].status in UP]
    as_before = all(m.status == goal.state and goal.group in (None, m.group) for goal, m in up)
    return 0 < len(up) < len(goals) and as_before


def _group(member: Member) -> str | None:
    """UTM fills the group of unmanaged TIs by itself."""
    return None if is_unmanaged_group(member.group) else member.group


def load(path: str | Path) -> dict[str, Member]:
    if not pending(path):
        return {}
    try:
        rows = json.loads(read_file(Path(path), MAX_RECORD) or "")["members"]
        return {
            canonical_url(row["url"]) or row["url"]: Member(row["url"], row["group"], row["status"]) for row in rows
        }
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TelemetryError(
            f"{path}, which holds UTM's members from before a restart, is damaged. "
            "Repair it, or delete it and register the TIs again."
        ) from None
