"""Decisions that take the routes of several hosts at once. No I/O."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils.errors import listing
from ...module_utils.ufm.utm.members import Goal, is_unmanaged, next_call, reached
from ...module_utils.ufm.utm.status import Member, canonical_url

Json = dict[str, Any]
Routes = Sequence[Mapping[str, Any]]

RESTARTS = ("recreate", "start", "adopt")


def preflight(routes: Routes) -> Json:
    """One table of every host's faults, and a message for each UTM whose TIs are on several fabrics."""
    rows = [(route["host"], fault) for route in routes for fault in route["faults"]]
    width = max((len(host) for host, _ in rows), default=0)
    table = [f"{host:{width}} | {' '.join(fault.split())}" for host, fault in rows]

    by_utm: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for route in routes:
        for hca, fabric in route["fabrics"].items():
            if fabric:
                by_utm[route["utm_url"]][fabric].append(f"{route['host']} {hca}")
    mixed = [
        f"UTM supports one fabric, but these HCAs are on {len(fabrics)}: "
        + "; ".join(f"subnet manager {guid} has {listing(hcas, 10)}" for guid, hcas in sorted(fabrics.items()))
        + ". Choose HCAs of one fabric, or give each fabric its own UTM with utm_url."
        for fabrics in by_utm.values()
        if len(fabrics) > 1
    ]
    return {"table": table, "mixed_fabrics": mixed}


def leaders(routes: Routes) -> Json:
    """The first host of those that share a UTM, by its URL, and the first of those that share a monitoring stack."""
    by_utm: dict[str, str] = {}
    by_stack: dict[str, str] = {}
    for route in routes:
        by_utm.setdefault(route["utm_url"], route["host"])
        if route["stack"]:
            by_stack.setdefault(route["stack"], route["host"])
    return {"utm_url": by_utm, "stack": list(by_stack.values())}


def rollout(
    routes: Routes, members: Sequence[Mapping[str, Any]] | None, pause: bool = False, others: Routes = ()
) -> Json:
    """What to tell one UTM about its hosts' TIs, by host. `members` is None where UTM could not be read.

    With `pause`, running TIs that will restart are paused first. That takes a second wave where one would leave a
    group with none running. Where a single TI runs, one of `others` that UTM has lost can be added to cover for it.
    """
    seen = {canonical_url(m["url"]): Member(m["url"], m["group"], m["status"]) for m in members or []}
    wanted: dict[str, list[Json]] = {}
    work: dict[str, Json] = {}
    pausing: dict[str | None, list[Json]] = defaultdict(list)
    resuming: set[str | None] = set()  # groups with a TI that an interrupted run left paused
    for route in routes:
        intents, steps = {}, []
        wanted[route["host"]] = []
        for ti, listed in zip(route["actions"], route["members"]):
            member = seen.get(canonical_url(listed["url"]))
            if ti["action"] == "remove":
                wanted[route["host"]].append({**listed, "state": "absent"})
                continue
            pauses = bool(pause and member and _can_pause(member) and ti["action"] in RESTARTS)
            owed = route["intents"].get(str(ti["port"]))
            if route["utm_url"]:
                owed = owed or _intent(ti["action"], listed, member, known=members is not None, pauses=pauses)
            if owed:
                intents[str(ti["port"])] = owed
            state = {**listed, "state": owed or "present"}
            wanted[route["host"]].append(state)
            steps.append(
                {"port": ti["port"], "wave": 1, "pause": pauses, "resume": bool(owed and member), "member": state}
            )
            if member and pauses:
                pausing[member.group].append(steps[-1])
            elif member and owed == "running":
                resuming.add(member.group)
        if intents or route["intents"] or any(ti["action"] != "none" for ti in route["actions"]):
            work[route["host"]] = {"intents": intents, "steps": steps}
    cover = []
    for group, steps in pausing.items():
        running = sum(member.group == group and member.status == "running" for member in seen.values())
        if len(steps) == running and (running > 1 or group in resuming):
            steps[-1]["wave"] = 2
        elif running == 1:
            cover += _lost_members(others, seen, steps[0]["member"]["group"])[:1]
    settled = not work and all(_is_settled(route, None if members is None else seen) for route in routes)
    return {"members": wanted, "work": work, "settled": settled, "cover": cover}


def _lost_members(routes: Routes, seen: Mapping[str | None, Member], group: str | None) -> list[Json]:
    return [
        {**listed, "state": "running"}
        for route in routes
        for ti, listed in zip(route["actions"], route["members"])
        if ti["action"] in ("none", "recreate")
        and listed["group"] == group
        and canonical_url(listed["url"]) not in seen
    ]


def _is_settled(route: Mapping[str, Any], seen: Mapping[str | None, Member] | None) -> bool:
    """Whether the host has nothing to wait for, and its UTM has been seen to manage each of its TIs."""
    if not route["ready"] or not route["utm_url"]:
        return bool(route["ready"])
    return seen is not None and all(
        reached(seen.get(canonical_url(listed["url"])), Goal(listed["url"], listed["group"], "present"))
        for listed in route["members"]
    )


def _can_pause(member: Member) -> bool:
    return member.status == "running" and not is_unmanaged(member)


def _intent(action: str, listed: Mapping[str, Any], member: Member | None, *, known: bool, pauses: bool) -> str | None:
    """The state to owe wherever this run could leave a TI paused, or could lose an operator's pause."""
    if member is None:
        return "running" if known or action == "create" else None
    moves = next_call(member, Goal(listed["url"], listed["group"], "present")) is not None
    if member.status == "paused":
        return "paused" if moves or action in (*RESTARTS, "create") else None
    return "running" if moves or pauses else None
