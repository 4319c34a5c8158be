"""What removing a DPU or recreating a server destroys, and the refusal to do that unasked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import listing
from .client import Json, Netris
from .dpu_plan import Plan
from .names import dpu_name
from .vnets import memberships, read_vnets


def read_losses(netris: Netris, plans: list[Plan]) -> dict[str, Json]:
    """By server, for those that lose something. The V-Nets are read only then."""
    losing = [plan for plan in plans if not plan.deleted and (plan.removed or plan.action == "recreate")]
    members: dict[str, list[Json]] = defaultdict(list)
    for port, rows in memberships(read_vnets(netris, None) if losing else []).items():
        members[port.partition("@")[2]] += [{"port": port, **row} for row in rows]
    return {plan.name: _loss(plan, members[plan.name]) for plan in losing}


def refusals(plan: Plan, loss: Json, allowed: Mapping[str, Any]) -> Iterator[str]:
    if plan.removed and not allowed["allow_vf_loss"]:
        names = listing([dpu_name(index, plan.name) for index in plan.removed])
        kept = {index: dpu for index, dpu in plan.before.items() if index in plan.after}
        removal = _loss(plan._replace(after=kept), loss["memberships"])
        yield f"Removing {names} destroys {describe(removal)}. Set allow_vf_loss to accept that."
    if plan.fixed_changes and not allowed["allow_server_recreation"]:
        yield (
            f"Changing {listing(plan.fixed_changes)} means deleting {plan.name} and creating it again. That destroys "
            f"the settings of all its ports, {describe(loss)}. Keep the saved values, or set allow_server_recreation."
        )


def describe(loss: Json) -> str:
    vfs = f"{len(loss['vfs'])} VFs ({listing(loss['vfs'], 4) or 'none'})"
    members = [f"{row['port']} in {row['vnet']}" for row in loss["memberships"]]
    return f"{vfs} and the V-Net memberships {listing(members)}" if members else f"{vfs}, with no V-Net membership"


def _loss(plan: Plan, members: list[Json]) -> Json:
    """A removed DPU's mapped ports stay, as ports of the server."""
    vfs = plan.destroyed_vfs
    if plan.action != "recreate":
        suffixes = tuple(f"-{dpu_name(index, plan.name)}" for index in plan.removed)
        members = [row for row in members if row["port"].endswith(suffixes)]
    return {"server": plan.name, "vfs": vfs, "memberships": members}
