"""Brings the DPUs of servers to what was asked: reads, plans and checks them all, then writes one by one."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..errors import InvalidInput, TelemetryError, listing
from .client import Json, Netris
from .dpu_losses import describe, read_losses, refusals
from .dpu_plan import Plan, Settings, claims, duplicate_faults, plan_server, server_faults, settings_of, write_order
from .dpu_port_types import port_templates
from .dpu_request import parse_request
from .names import dpu_name, unknown
from .server_backups import Backups
from .server_body import Lookups, changed_fields
from .server_writes import write_server
from .servers import HARDWARE, ROLES, list_servers, read_server, unknown_servers

MAX_FAULTS = 30


def register(netris: Netris, options: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    """`options` are those of netris_server_dpus."""
    backups = Backups(options["backup_dir"], netris.url)
    plans, lookups, losses = _prepare(netris, options, backups)
    lost = list(losses.values())
    outcomes = {plan.name: plan.after for plan in plans}
    kept = {plan.name: why for plan in plans if (why := _why_backup_stays(plan, backups))}
    if not check_mode:
        outcomes = _apply(netris, plans, lookups, backups, lost, kept)
    changing = [plan for plan in plans if plan.action != "none"]
    verb = "would lose" if check_mode else "lost"
    return {
        "changed": bool(changing),
        "servers": _report(plans, outcomes),
        "planned_vfs": [name for plan in changing for name in plan.created_vfs],
        "lost": lost,
        "diff": {
            "before": {dpu_name(i, plan.name): dpu for plan in changing for i, dpu in plan.before.items()},
            "after": {dpu_name(i, plan.name): dpu for plan in changing for i, dpu in outcomes[plan.name].items()},
        },
        "warnings": [f"{loss['server']} {verb} {describe(loss)}." for loss in lost if loss["memberships"]]
        + list(kept.values()),
    }


def _why_backup_stays(plan: Plan, backups: Backups) -> str | None:
    """A recreation that failed at its end has left a copy, which may be the only one of what it lost."""
    copy = None if plan.action == "recreate" else backups.load(plan.name)
    fields = changed_fields(copy, plan.server) if copy else []
    if not fields:
        return None
    return (
        f"{plan.name} differs in {listing(fields)} from the copy that was kept when it was recreated. "
        f"Restore what it needs from {backups.path(plan.name)}, and delete that file."
    )


def _prepare(
    netris: Netris, options: Mapping[str, Any], backups: Backups
) -> tuple[list[Plan], Lookups, dict[str, Json]]:
    """The plans in the order to write them, or one error with all that is wrong."""
    servers = options["servers"]
    request, faults = parse_request(
        [{"name": options["server"], "dpus": options["dpus"]}] if servers is None else servers
    )
    rows = list_servers(netris)
    plans, missing = [], []
    for name, wanted in request.items():
        server = read_server(netris, rows[name]["id"]) if name in rows else backups.load(name)
        if server is None:
            missing.append(name)
            continue
        plan = plan_server(server, wanted, deleted=name not in rows)
        if plan.deleted and not options["allow_server_recreation"]:
            faults.append(
                f"An earlier run deleted {name} and did not create it again. Set allow_server_recreation to create "
                f"it from {backups.path(name)}."
            )
        faults += server_faults(plan, wanted)
        plans.append(plan)
    faults += unknown_servers(missing, rows)

    @functools.cache
    def others() -> list[Json]:
        return [read_server(netris, row["id"]) for name, row in rows.items() if name not in request]

    if any(map(claims, plans)):
        faults += duplicate_faults(plans, others())
    plans, order_faults = write_order(plans)
    lookups, lookup_faults = _look_up(netris, plans, options["port_map_types"] or {}, others)
    losses = read_losses(netris, plans)
    faults += order_faults + lookup_faults
    faults += [fault for plan in plans if plan.name in losses for fault in refusals(plan, losses[plan.name], options)]
    if faults:
        more = [f"{len(faults) - MAX_FAULTS} more faults are not shown."] if len(faults) > MAX_FAULTS else []
        raise InvalidInput(" ".join([*faults[:MAX_FAULTS], *more, "Nothing was changed."]), lost=list(losses.values()))
    return plans, lookups, losses


def _look_up(
    netris: Netris, plans: list[Plan], types: Mapping[str, Any], others: Callable[[], list[Json]]
) -> tuple[Lookups, list[str]]:
    changes = [(plan.before.get(index, {}), option, value) for plan in plans for index, option, value in plan.changes()]
    roles = {option for old, option, _ in changes if option in ROLES and not old.get(option)}
    templates, faults = port_templates(roles, types, [*(plan.server for plan in plans), *others()] if roles else [])
    names = sorted({value for _, option, value in changes if option == "profile"})
    profiles = {str(row["name"]): row["id"] for row in netris.rows(f"{HARDWARE}/profiles")} if names else {}
    faults += [unknown("inventory profile", name, profiles) for name in names if name not in profiles]
    return Lookups(profiles, templates), faults


def _apply(
    netris: Netris, plans: list[Plan], lookups: Lookups, backups: Backups, lost: list[Json], kept: Collection[str]
) -> dict[str, dict[int, Settings]]:
    """Stops at the first failure, whose cause would probably harm the next server too."""
    outcomes: dict[str, dict[int, Settings]] = {}
    written = 0
    for plan in plans:
        try:
            server = plan.server if plan.action == "none" else write_server(netris, plan, lookups, backups)
        except TelemetryError as error:
            left = sum(each.action != "none" for each in plans) - written - 1
            progress = f" Other servers: {written} changed, {left} not tried." if written or left else ""
            touched = {*outcomes, plan.name} if error.result.get("changed") else outcomes
            result = {
                **error.result,
                "changed": bool(written or error.result.get("changed")),
                "servers": _report(plans, outcomes),
                "lost": [loss for loss in lost if loss["server"] in touched],
            }
            raise TelemetryError(f"{plan.name}: {error}{progress}", **result) from None
        if plan.name not in kept:
            backups.discard(plan.name)
        outcomes[plan.name] = settings_of(server)
        written += plan.action != "none"
    return outcomes


def _report(plans: list[Plan], outcomes: Mapping[str, dict[int, Settings]]) -> list[Json]:
    return [
        {
            "name": plan.name,
            "action": plan.action,
            "dpus": [{"name": dpu_name(i, plan.name), "index": i, **dpu} for i, dpu in outcomes[plan.name].items()],
        }
        for plan in plans
        if plan.name in outcomes
    ]
