"""Whether UTM's managed TIs collect the whole fabric, judged from its own figures. No I/O."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from ... import secrets
from ...errors import listing
from .fields import figures
from .status import STATES, Member

Json = dict[str, Any]

ENOUGH = 0.9  # of the ports that should be collected, since the counts of TIs that sample in turn never quite agree
LEAST_IN_A_HAND_OVER = 0.5  # of the fabric


def report(members: Mapping[str, Member], document: Any) -> Json:
    """What `utm_info` returns."""
    redact = partial(secrets.masked, known=secrets.find(document))
    instances = [
        {"url": m.url, "group": m.group, "status": m.status, **asdict(figures(m)), "fields": redact(m.fields)}
        for _, m in sorted(members.items())
    ]
    by_group: dict[str | None, list[Json]] = {}
    for instance in instances:
        by_group.setdefault(instance["group"], []).append(instance)
    groups = [_group(name, by_group[name]) for name in sorted(by_group, key=lambda name: name or "")]
    return {"instances": instances, "groups": groups, "coverage": _overall(groups), "raw": redact(document)}


def shortfalls(found: Json) -> list[Json]:
    """The managed groups of a `report` that collect nothing, or far less than the fabric."""
    managed = {ti["url"] for ti in found["instances"] if ti["managed"] is not False}
    return [
        group
        for group in found["groups"]
        if group["managed"] and _is_short(group["coverage"], len(managed.intersection(group["instances"])))
    ]


def _is_short(coverage: Json, members: int) -> bool:
    """The shares of members that do not run may still be on their way to the others."""
    if coverage["verdict"] != "partial":
        return bool(coverage["verdict"] == "none")
    due = max(coverage["running_instances"] / members, LEAST_IN_A_HAND_OVER) * coverage["enabled_ports"]
    return bool(coverage["collected_ports"] < ENOUGH * due)


def _group(name: str | None, instances: Sequence[Json]) -> Json:
    counted = [ti for ti in instances if ti["managed"] is not False]
    running = [ti for ti in counted if ti["status"] == "running"]
    shares = [_collected(ti) for ti in running]
    collected = None if None in shares or not counted else sum(share or 0 for share in shares)
    enabled = max((ti["enabled_ports"] for ti in running if ti["enabled_ports"] is not None), default=None)
    verdict, reason = _judge(counted, running, collected, enabled)
    return {
        "name": name,
        "managed": bool(counted),
        "instances": [ti["url"] for ti in instances],
        "coverage": _coverage(verdict, reason, len(running), collected, enabled),
    }


def _collected(ti: Json) -> int | None:
    if ti["collected_new_ports"] is None or ti["collected_unchanged_ports"] is None:
        return None
    return int(ti["collected_new_ports"] + ti["collected_unchanged_ports"] + (ti["collected_switch_ports"] or 0))


def _judge(
    counted: Sequence[Json], running: Sequence[Json], collected: int | None, enabled: int | None
) -> tuple[str, str]:
    if not counted:
        return "unknown", "UTM gives unmanaged TIs no share of the fabric, so they do not count."
    if strange := [ti["url"] for ti in counted if ti["status"] not in STATES]:
        return "unknown", f"The status of {listing(strange)} is not one of the guide's."
    if not running:
        return "none", "No managed TI runs."
    if unclear := [ti["url"] for ti in running if ti["managed"] is None]:
        return "unknown", f"The reply does not say whether {listing(unclear)} is managed."
    if collected is None:
        silent = [ti["url"] for ti in running if _collected(ti) is None]
        return "unknown", f"The reply has no collected ports for {listing(silent)}."
    if collected == 0:
        return "none", "The running TIs collect no port."
    if not enabled:
        return "unknown", "The reply does not say how many ports the fabric has enabled."
    if collected > enabled and all((_collected(ti) or 0) < enabled for ti in running):
        return "unknown", f"The shares overlap ({collected} of {enabled} ports), so their sum could hide a gap."
    reason = f"The running TIs collect {min(collected, enabled)} of {enabled} enabled ports."
    return "partial" if collected < enabled else "full", reason


def _overall(groups: Sequence[Json]) -> Json:
    """Each group samples the whole fabric for its own consumers, so one cannot make up for another."""
    managed = [group for group in groups if group["managed"]]
    if not managed:
        return _coverage("none", "UTM has no managed TI.", 0, 0, None)
    parts = [group["coverage"] for group in managed]
    verdicts = {part["verdict"] for part in parts}
    if len(verdicts) == 1:
        verdict = parts[0]["verdict"]
    else:
        verdict = "partial" if "partial" in verdicts or {"full", "none"} <= verdicts else "unknown"
    behind = [group for group in managed if group["coverage"]["verdict"] != "full"]
    reasons = [f"Group {group['name'] or 'without a name'}: {group['coverage']['reason']}" for group in behind]
    shares = [part["collected_ports"] for part in parts]
    return _coverage(
        verdict,
        " ".join(reasons) or "Every managed group collects all enabled ports.",
        sum(part["running_instances"] for part in parts),
        None if None in shares else min(shares),
        max((part["enabled_ports"] for part in parts if part["enabled_ports"] is not None), default=None),
    )


def _coverage(verdict: str, reason: str, running: int, collected: int | None, enabled: int | None) -> Json:
    return {
        "verdict": verdict,
        "reason": reason,
        "running_instances": running,
        "collected_ports": collected,
        "enabled_ports": enabled,
    }
