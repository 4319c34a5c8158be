"""Brings the members of V-Nets to what a task asks: plan, wait for agents, write, and report."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import InvalidInput, NotYet, TelemetryError, listing
from ..waiting import wait_for
from . import vnet_write
from .client import Json, Netris, NetrisRefused
from .names import parse_vf, unknown
from .ports import Ports
from .vnet_plan import Contents, Move, Step, VnetChange, resolve_clashes, schedule, why_not_writable
from .vnet_request import MAX_FAULTS, Request, refuse, requests_from
from .vnets import PATH, list_vnets, owner, read_vnet

AGENT_REMEDY = "DPF installs the agent (chart netris-dpu-agent): check that it runs and reaches the controller."
POLL_SECONDS = 10


class Plan(NamedTuple):
    changes: list[VnetChange]  # those asked for, and those that lose a port to them
    steps: list[Step]
    moves: list[Move]
    ports: Ports
    joining: list[str]
    warnings: list[str]

    @property
    def by_name(self) -> dict[str, VnetChange]:
        return {change.name: change for change in self.changes}


def reconcile(netris: Netris, params: Mapping[str, Any], check_mode: bool) -> Json:
    plan = _plan(netris, params, planned=set(params["planned_vfs"] or []) if check_mode else set())

    def agents_report() -> None:
        silent = plan.ports.not_ready(plan.joining, params["require_heartbeat"])
        if silent:
            raise NotYet(
                f"{listing(list(silent), 5)} cannot be attached until the agent reports on "
                f"{listing(sorted(set(silent.values())))}."
            )

    try:
        agents_report()
    except NotYet as silence:
        if not params["wait_timeout"]:
            raise InvalidInput(f"{silence} {AGENT_REMEDY} Nothing has been changed.") from None
        if check_mode:
            plan.warnings.append(f"{silence} A real run waits up to {params['wait_timeout']:g} s for that.")
        else:
            remedy = f"{AGENT_REMEDY} Nothing has been changed."
            wait_for(
                agents_report, timeout=params["wait_timeout"], what="DPU agents", remedy=remedy, interval=POLL_SECONDS
            )
            plan = _plan(netris, params, planned=set())  # Minutes may have passed.
    seen = {} if check_mode else _apply(netris, plan, params["allow_label_pinning"])
    return _result(plan, seen)


def _plan(netris: Netris, params: Mapping[str, Any], planned: set[str]) -> Plan:
    faults: list[str] = []
    requests = requests_from(params, faults)
    ports = Ports(netris)
    recreated = _recreated_servers(ports, planned)
    planned = planned | _on_deleted_servers(requests, ports, planned)
    rows = list_vnets(netris, [request.vnet for request in requests])
    changes: dict[str, VnetChange] = {}
    for request in requests:
        if request.vnet in rows:
            changes[request.vnet] = VnetChange(read_vnet(netris, rows[request.vnet]["id"]), ports.labelled, recreated)
            changes[request.vnet].ask(request, faults)
        elif len(faults) < MAX_FAULTS:
            faults.append(unknown("V-Net", request.vnet, rows))
    asked = set(changes)
    joining = _check_joining(list(changes.values()), ports, planned, faults)
    joining += _joining_by_label(list(changes.values()), ports, planned)
    if any(change.gains() for change in changes.values()):
        for name, row in list_vnets(netris).items():
            if name not in changes:
                changes[name] = VnetChange(read_vnet(netris, row["id"]), ports.labelled, recreated)
        resolve_clashes(changes, params["move"], faults)
    steps, moves = schedule(changes)
    for move in moves:
        target = changes[move.target]
        if move.port not in target.after.ports and ports.find(move.port):  # A label takes it.
            faults += ports.why_foreign(move.port, target.vnet)
    for step in steps:
        faults += why_not_writable(step.vnet, step, params["allow_label_pinning"])
    refuse(faults)
    concerned = [change for name, change in changes.items() if name in asked or change.before != change.after]
    return Plan(concerned, steps, moves, ports, joining, _doubts(concerned, ports, planned))


def _check_joining(changes: list[VnetChange], ports: Ports, planned: set[str], faults: list[str]) -> list[str]:
    """The ports that join a V-Net, apart from VFs that are only planned."""
    joining = []
    for change in changes:
        for port in change.after.ports:
            if port in change.before.ports:
                continue
            fault = None if port in planned else ports.why_unknown(port)
            faults += [fault] if fault else ports.why_foreign(port, change.vnet)
            if port not in planned:
                joining.append(port)
    return joining


def _joining_by_label(changes: list[VnetChange], ports: Ports, planned: set[str]) -> list[str]:
    """The VFs that a label brings. A label is free text, so it can name one that is not there."""
    return [
        port
        for change in changes
        for port in sorted(change.claims(change.after).keys() - change.claims(change.before).keys())
        if port not in change.after.ports and port not in planned and _is_vf(port) and not ports.why_unknown(port)
    ]


def _on_deleted_servers(requests: list[Request], ports: Ports, planned: set[str]) -> set[str]:
    """A server that has planned VFs and is not in Netris comes back from its backup, with its own ports too."""
    deleted = {node for node in map(_node, planned) if not ports.has_node(node)}
    return {port for request in requests for port in request.ports if _node(port) in deleted and not _is_vf(port)}


def _recreated_servers(ports: Ports, planned: set[str]) -> set[str]:
    """A planned VF of a DPU that exists means that its server is deleted and created again."""
    return {_node(vf) for vf in planned if ports.has_dpu_of(vf)}


def _node(port: str) -> str:
    return port.partition("@")[2]


def _is_vf(port: str) -> bool:
    return parse_vf(port.partition("@")[0]) is not None


def _doubts(changes: list[VnetChange], ports: Ports, planned: set[str]) -> list[str]:
    """What may be a slip, but may as well be meant."""
    doubts = []
    for change in changes:
        for port, membership in change.request.ports.items():
            needless = not membership.present and port not in change.before.ports and port not in planned
            if needless and (fault := ports.why_unknown(port)):
                doubts.append(f"There is no {port} to take out of V-Net {change.name}. {fault}")
        for label, membership in change.request.labels.items():
            if membership.present and not ports.labelled(label):
                doubts.append(f"Label {label} of V-Net {change.name} selects nothing: no server has iface.*={label}.")
            elif membership.present and label not in change.before.labels:
                for port in sorted(set(ports.labelled(label)) - planned):
                    missing = ports.why_unknown(port)
                    for fault in [missing] if missing else ports.why_foreign(port, change.vnet):
                        doubts.append(f"Label {label} selects {port}, which cannot join. {fault}")
        for label, tagged in change.before.labels.items():
            staying = [port for port in ports.labelled(label) if port in change.after.ports]
            unlisted = [port for port in staying if not change.request.lists(port)]
            if unlisted and change.after.labels.get(label) != tagged:
                doubts.append(
                    f"The change to label {label} does not reach {listing(unlisted)}, which stay in V-Net "
                    f"{change.name} as direct members. List them in ports to change or remove them."
                )
    return doubts[:MAX_FAULTS]


def _apply(netris: Netris, plan: Plan, allow_label_pinning: bool) -> dict[str, Contents]:
    """What each V-Net held after its last write.

    Nothing is undone after a failure: a write whose reply was lost may still land, and the port would be in both.
    """
    seen: dict[str, Contents] = {}
    unproved: str | None = None
    try:
        for step in plan.steps:
            name = str(step.vnet["name"])
            old, body = vnet_write.prepare(netris, step, plan.ports, allow_label_pinning)
            unproved = name
            try:
                netris.write("PUT", f"{PATH}/{old['id']}", body)
            except NetrisRefused as error:
                if error.status < 500:
                    unproved = None
                raise TelemetryError(f"V-Net {name}: {error}") from None
            seen[name] = Contents.of(vnet_write.prove(netris, step, old))
            unproved = None
    except TelemetryError as error:
        raise _half_way(error, plan, seen, unproved) from None
    return seen


def _half_way(error: TelemetryError, plan: Plan, seen: dict[str, Contents], unproved: str | None) -> TelemetryError:
    held = {change.name: change.claims(seen.get(change.name, change.before)) for change in plan.changes}
    detached = [
        move for move in plan.moves if move.port not in held[move.source] and move.port not in held[move.target]
    ]
    message = [str(error)]
    if unproved:
        message.append(f"V-Net {unproved} may have changed.")
    if seen:
        message.append(f"Already written: {listing(list(seen))}.")
    if detached:
        vnets = plan.by_name
        ports = listing([f"{move.port} (from {vnets[move.source]} to {vnets[move.target]})" for move in detached])
        message.append(f"Detached, and not seen in the new V-Net: {ports}. Another run completes the move.")
    return TelemetryError(
        " ".join(message), changed=bool(seen or unproved), written=list(seen), detached=_described(plan, detached)
    )


def _result(plan: Plan, seen: dict[str, Contents]) -> Json:
    vnets, warnings = [], list(plan.warnings)
    diff = {"before": "", "after": ""}
    for change in plan.changes:
        before, after = change.before, change.after
        now = seen.get(change.name, after)
        if not now.labels and now != after:
            warnings.append(f"Someone else changed members of V-Net {change.name} during this task. That was kept.")
        vnets.append(
            {
                "name": change.name,
                "tenant": owner(change.vnet),
                "changed": before != after,
                "ports": [{"name": port, **way._asdict()} for port, way in sorted(now.ports.items())],
                "labels": [{"name": label, "tagged": tagged} for label, tagged in sorted(now.labels.items())],
                "added": sorted(after.ports.keys() - before.ports.keys()),
                "removed": sorted(before.ports.keys() - after.ports.keys()),
                "updated": sorted(port for port, way in after.ports.items() if before.ports.get(port, way) != way),
            }
        )
        if before != after:
            diff["before"] += _as_text(change.name, before)
            diff["after"] += _as_text(change.name, after)
    named, moved = plan.by_name, _described(plan, plan.moves)
    losses = [f"{named[move.source]} loses {move.port} to {named[move.target]}" for move in plan.moves]
    diff["after"] += "".join(f"{loss}\n" for loss in losses)
    if taken := [loss for loss, move in zip(losses, moved) if move["from_tenant"] != move["to_tenant"]]:
        warnings.append(f"Ports change their tenant: {listing(taken)}.")
    return {"changed": bool(plan.steps), "vnets": vnets, "moved": moved, "diff": diff, "warnings": warnings}


def _as_text(vnet: str, contents: Contents) -> str:
    """Each line names its V-Net, since a diff shows only the lines near a change."""
    lines = [f"label {label} {'tagged' if tagged else 'untagged'}" for label, tagged in sorted(contents.labels.items())]
    lines += [f"{port} {way}" for port, way in sorted(contents.ports.items())]
    return "".join(f"{vnet}: {line}\n" for line in lines)


def _described(plan: Plan, moves: list[Move]) -> list[Json]:
    tenant = {change.name: owner(change.vnet) for change in plan.changes}
    return [
        {"port": port, "from": source, "from_tenant": tenant[source], "to": target, "to_tenant": tenant[target]}
        for port, source, target in moves
    ]
