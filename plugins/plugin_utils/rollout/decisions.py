"""What follows from the plans of several hosts. No I/O."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils.errors import listing
from ...module_utils.ufm.utm.members import Goal, is_unmanaged, next_call, reached
from ...module_utils.ufm.utm.status import Member, canonical_url
from ..settings.resolver import Json
from .plans import HostPlan, Instance

Members = Mapping[Any, Member]  # by canonical URL
RESTARTS = ("recreate", "start", "adopt")


def fault_table(plans: Sequence[HostPlan]) -> list[str]:
    rows = [(plan.name, fault) for plan in plans for fault in plan.faults]
    width = max((len(host) for host, _ in rows), default=0)
    return [f"{host:{width}} | {' '.join(fault.split())}" for host, fault in rows]


def mixed_fabrics(plans: Sequence[HostPlan]) -> list[str]:
    """A message for each UTM whose TIs are on several fabrics."""
    by_utm: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for plan in plans:
        for hca, fabric in plan.fabrics.items():
            if fabric:
                by_utm[plan.utm_url][fabric].append(f"{plan.name} {hca}")
    return [
        f"UTM supports one fabric, but these HCAs are on {len(fabrics)}: "
        + "; ".join(f"subnet manager {guid} has {listing(hcas, 10)}" for guid, hcas in sorted(fabrics.items()))
        + ". Choose HCAs of one fabric, or give each fabric its own UTM with utm_url."
        for fabrics in by_utm.values()
        if len(fabrics) > 1
    ]


def by_url(members: Sequence[Mapping[str, Any]]) -> Members:
    return {canonical_url(row["url"]): Member(row["url"], row["group"], row["status"]) for row in members}


def choose_states(plans: Sequence[HostPlan], members: Members | None, *, pause: bool = False) -> None:
    """Gives each TI of one UTM its state there. `members` is None where UTM could not be read.

    New TIs run, and an operator's pause outlives a restart. With `pause`, running TIs are paused for their restart.
    """
    for plan in plans:
        plan.is_managed = True
        for ti in plan.listed:
            member, present = (
                (members or {}).get(canonical_url(plan.url(ti))),
                Goal(plan.url(ti), plan.group, "present"),
            )
            ti.is_member, ti.wave = member is not None, 1
            ti.pauses = bool(pause and member and _can_pause(member) and ti.action in RESTARTS)
            pending = _pending_state(ti, member, present, is_read=members is not None) if plan.utm_url else None
            ti.state = "absent" if ti.action == "remove" else plan.pending.get(str(ti.port)) or pending or "present"
            plan.is_managed &= not plan.utm_url or reached(member, present)


def choose_waves(plans: Sequence[HostPlan], members: Members) -> list[str | None]:
    """Holds one TI back for a second wave where the first would leave its group with none running.

    Returns the groups, as the inventory names them, whose only running TI is to be paused.
    """
    pausing: dict[str | None, list[tuple[HostPlan, Instance]]] = defaultdict(list)
    resuming = set()  # the groups with a TI that an interrupted run left paused
    for plan in plans:
        for ti in plan.listed:
            member = members.get(canonical_url(plan.url(ti)))
            if member and ti.pauses:
                pausing[member.group].append((plan, ti))
            elif member and ti.state == "running":
                resuming.add(member.group)
    uncovered = []
    for group, tis in pausing.items():
        running = sum(member.group == group and member.status == "running" for member in members.values())
        if len(tis) == running and (running > 1 or group in resuming):
            tis[-1][1].wave = 2
        elif running == 1:
            uncovered.append(tis[0][0].group)
    return uncovered


def cover(others: Sequence[HostPlan], members: Members, group: str | None) -> list[Json]:
    """One TI of another batch that UTM has lost, if there is any, to run while the group's only one is paused."""
    lost = [
        plan.member(ti, "running")
        for plan in others
        for ti in plan.listed
        if plan.group == group and ti.action in ("none", "recreate") and canonical_url(plan.url(ti)) not in members
    ]
    return lost[:1]


def _can_pause(member: Member) -> bool:
    return member.status == "running" and not is_unmanaged(member)


def _pending_state(ti: Instance, member: Member | None, present: Goal, *, is_read: bool) -> str | None:
    """There is one wherever this run could leave a TI paused, or could lose an operator's pause."""
    if member is None:
        return "running" if is_read or ti.action == "create" else None
    moves = next_call(member, present) is not None
    if member.status == "paused":
        return "paused" if moves or ti.action in (*RESTARTS, "create") else None
    return "running" if moves or ti.pauses else None
