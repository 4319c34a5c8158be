"""One write of a V-Net. Netris takes only whole objects, so all goes back as read, and a second read proves it."""

from __future__ import annotations

from typing import Any

from ..errors import TelemetryError, listing
from .client import Json, Netris
from .ports import Ports
from .vnet_plan import Contents, Step, why_not_writable
from .vnets import NO_VLAN, Attachment, is_untagged, labels_of, owner, port_name, read_vnet, vlan_of

# What Netris changes by itself when a V-Net is written.
VOLATILE = frozenset({"status", "provisioning", "modifiedDate", "portsCount"})
NOT_SENT = frozenset({"id", "tenant", "vpc", "status", "createdDate", "modifiedDate", "portsCount"})


def prepare(netris: Netris, step: Step, ports: Ports, allow_label_pinning: bool) -> tuple[Json, Json]:
    """The V-Net as it is now, and the body that makes the step. Others' edits since the plan are kept."""
    now = read_vnet(netris, step.vnet["id"])
    touched = _differing(step.before.ports, step.after.ports)
    _check_still_valid(now, step, touched, allow_label_pinning)
    members = {port_name(member): _as_written(member) for member in now["ports"] or []}
    planned_from = {port_name(member): member for member in step.vnet["ports"] or []}
    for port in touched:
        member = members.pop(port, None)
        if port in step.after.ports:
            if member is None and port in planned_from:  # It stepped out for a swap.
                member = _as_written(planned_from[port])
            members[port] = {**(member or _new_member(port, ports)), **_settings(step.after.ports[port])}
    body = {key: value for key, value in now.items() if key not in NOT_SENT}
    body["ports"] = list(members.values())
    if step.before.labels != step.after.labels:
        kept = {str(label["name"]): label for label in now.get("portTags") or []}
        body["portTags"] = [
            {**kept.get(label, {}), "name": label, "accessMode": not tagged}
            for label, tagged in step.after.labels.items()
        ]
    return now, body


def prove(netris: Netris, step: Step, old: Json) -> Json:
    """The V-Net after the write, if it differs from `old` by the step alone."""
    new = read_vnet(netris, step.vnet["id"])
    touched = set(_differing(step.before.ports, step.after.ports))
    had, has = Contents.of(old).ports, Contents.of(new).ports
    expected = {port: way for port, way in had.items() if port not in touched}
    expected.update((port, step.after.ports[port]) for port in touched & step.after.ports.keys())
    if step.after.labels:  # Netris may list what a label selects.
        has = {port: way for port, way in has.items() if port in expected or port in touched}
    wrong = [
        f"{port} is {has.get(port, 'absent')} instead of {expected.get(port, 'absent')}"
        for port in _differing(expected, has)
    ]
    was, is_now = _unasked(old), _unasked(new)
    stayed = {f"{field} of {port}" for port in had.keys() & has.keys() for field in ("state", "lacp")}
    wrong += [
        f"{key} was {was.get(key)!r} and is {is_now.get(key)!r}"
        for key in sorted(((old.keys() | new.keys()) - VOLATILE - {"ports", "portTags"}) | stayed)
        if _canonical(was.get(key)) != _canonical(is_now.get(key))
    ]
    if labels_of(new) != step.after.labels:
        wrong.append(f"its labels are {labels_of(new)} instead of {step.after.labels}")
    if wrong:
        raise TelemetryError(
            f"Netris accepted the write of V-Net {old['name']}, but it is not as asked: {listing(wrong)}. "
            "Someone may have edited it at the same moment. Check it in Netris before you run again."
        )
    return new


def _check_still_valid(now: Json, step: Step, touched: list[str], allow_label_pinning: bool) -> None:
    current = Contents.of(now)
    edited = [
        port
        for port in touched
        if current.ports.get(port) not in (step.before.ports.get(port), step.after.ports.get(port))
    ]
    for what, read in (("name", lambda vnet: vnet["name"]), ("VLAN", vlan_of), ("owner", owner)):
        if read(now) != read(step.vnet):
            edited.append(f"its {what}")
    if current.labels != step.before.labels:
        edited.append("its labels")
    if edited or why_not_writable(now, step, allow_label_pinning):
        raise TelemetryError(
            f"Someone else has just edited V-Net {step.vnet['name']} ({listing(edited) or 'its kind'}), "
            "so this change to it was not written. Run again, to plan from what it is now."
        )


def _as_written(member: Json) -> Json:
    state = member.get("state")
    written = {
        "id": member["id"],
        "vlan": str(member.get("vlan") or ""),
        "accessMode": is_untagged(member),
        "state": (state.get("value") if isinstance(state, dict) else state) or "active",
    }
    return {**written, **{key: member[key] for key in ("lacp", "access") if member.get(key) is not None}}


def _new_member(port: str, ports: Ports) -> Json:
    row = ports.find(port)
    return {**({"id": row["id"]} if row else {"name": port}), "state": "active"}


def _settings(way: Attachment) -> Json:
    return {"vlan": str(way.vlan or NO_VLAN), "accessMode": not way.tagged}


def _unasked(vnet: Json) -> Json:
    """The fields that no request changes. A gateway may get a new id whenever it is written."""
    fields = dict(vnet)
    fields["gateways"] = [{k: v for k, v in gateway.items() if k != "id"} for gateway in vnet.get("gateways") or []]
    for member in vnet["ports"] or []:
        written = _as_written(member)
        fields.update((f"{field} of {port_name(member)}", written.get(field)) for field in ("state", "lacp"))
    return fields


def _canonical(value: Any) -> Any:
    """Equal for replies that mean the same: numbers may be text, unset has several forms, and lists have no order."""
    if isinstance(value, dict):
        return sorted((key, same) for key, each in value.items() if (same := _canonical(each))) or None
    if isinstance(value, list):
        return sorted((_canonical(each) for each in value), key=repr) or None
    return None if value in (None, "", 0, "0") else str(value)


def _differing(one: dict[str, Attachment], other: dict[str, Attachment]) -> list[str]:
    return [port for port in {**one, **other} if one.get(port) != other.get(port)]
