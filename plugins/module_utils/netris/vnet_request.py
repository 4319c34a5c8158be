"""What a task asks of V-Nets, checked as far as that needs no controller."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ansible.module_utils.parsing.convert_bool import boolean

from ..errors import InvalidInput

MAX_FAULTS = 20
PORT_KEYS = ("name", "interfaces", "servers", "vlan", "tagged", "state")
LABEL_KEYS = ("name", "tagged", "state")
_PORT = re.compile(r"[^@\s,]+@[^@,]+")


class Membership(NamedTuple):
    """For one port or label. None leaves the choice to what exists, or to the default."""

    present: bool
    vlan: int | None
    tagged: bool | None


class Request(NamedTuple):
    vnet: str
    ports: dict[str, Membership]
    labels: dict[str, Membership]
    prune_ports: bool
    prune_labels: bool

    def lists(self, port: str) -> bool:
        return port in self.ports and self.ports[port].present


def requests_from(params: Mapping[str, Any], faults: list[str]) -> list[Request]:
    """What cannot be used is left out and added to `faults`. Entries for one V-Net are merged."""
    entries = params["vnets"]
    if entries is None:
        entries = [{"name": params["vnet"], "ports": params["ports"], "labels": params["labels"]}]
    merged: dict[str, Request] = {}
    for entry in entries:
        name = (entry["name"] or "").strip()
        if not name:
            faults.append("A V-Net's name is empty. Give the name that Netris shows.")
            continue
        request = merged.get(name) or Request(name, {}, {}, False, False)
        for kind, parse, memberships in (("ports", _ports, request.ports), ("labels", _labels, request.labels)):
            for item in entry[kind] or []:
                try:
                    _merge(memberships, *parse(item))
                except InvalidInput as error:
                    faults.append(f"In the {kind} of V-Net {name}: {error}")
        prune = params["prune"] if entry.get("prune") is None else entry["prune"]
        merged[name] = request._replace(
            prune_ports=request.prune_ports or (prune and entry["ports"] is not None),
            prune_labels=request.prune_labels or (prune and entry["labels"] is not None),
        )
    return list(merged.values())


def refuse(faults: list[str]) -> None:
    """Raise all faults at once, if there are any."""
    distinct = list(dict.fromkeys(faults))
    if len(distinct) > MAX_FAULTS:
        distinct[MAX_FAULTS:] = [f"There are {len(distinct) - MAX_FAULTS} more faults."]
    if distinct:
        raise InvalidInput(" ".join([*distinct, "Nothing has been changed."]))


def _merge(memberships: dict[str, Membership], names: list[str], membership: Membership) -> None:
    for name in names:
        if memberships.setdefault(name, membership) != membership:
            raise InvalidInput(f"{name} is listed twice, with different settings. Keep one.")


def _ports(item: Any) -> tuple[list[str], Membership]:
    fields = _fields(item, PORT_KEYS)
    form = fields.keys() & {"name", "interfaces", "servers"}
    if form == {"name"}:
        names = [_text(fields["name"])]
    elif form == {"interfaces", "servers"}:
        interfaces = _texts(fields["interfaces"])
        names = [f"{interface}@{server}" for server in _texts(fields["servers"]) for interface in interfaces]
    else:
        raise InvalidInput(f"{item!r} names no port. Give name, or else both interfaces and servers.")
    for name in names:
        if not _PORT.fullmatch(name):
            raise InvalidInput(f"{name!r} is not port@node. Write it like pf0vf3-dpu1@gpu01 or swp5@leaf01.")
    return names, _membership(fields)


def _labels(item: Any) -> tuple[list[str], Membership]:
    fields = _fields(item, LABEL_KEYS)
    name = _text(fields.get("name", ""))
    if not name or (name.startswith("iface.") and "=" in name):
        raise InvalidInput(f"{item!r} is no label's value. For iface.eth3=storage on a server, give storage.")
    return [name], _membership(fields)


def _fields(item: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    fields = item if isinstance(item, dict) else {"name": item}
    strange = sorted(str(key) for key in fields if key not in keys)
    if strange:
        raise InvalidInput(f"{', '.join(strange)} is not known. Use {', '.join(keys)}.")
    return {key: value for key, value in fields.items() if value not in (None, "")}


def _membership(fields: dict[str, Any]) -> Membership:
    state = fields.get("state", "present")
    if state not in ("present", "absent"):
        raise InvalidInput(f"state is {state!r}. Use present or absent.")
    if state == "absent":
        return Membership(False, None, None)
    vlan, tagged = fields.get("vlan"), fields.get("tagged")
    if vlan is not None:
        if not re.fullmatch(r"[0-9]{1,4}", str(vlan).strip()) or not 2 <= int(vlan) <= 4094:
            raise InvalidInput(f"vlan is {vlan!r}. Give a number from 2 to 4094, or none for an untagged port.")
        vlan = int(vlan)
    if tagged is None:
        return Membership(True, vlan, True if vlan else None)
    try:
        return Membership(True, vlan, boolean(str(tagged)))
    except TypeError:
        raise InvalidInput(f"tagged is {tagged!r}. Use true or false.") from None


def _texts(value: Any) -> list[str]:
    return [_text(each) for each in (value if isinstance(value, list) else _text(value).split(","))]


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        raise InvalidInput(f"{value!r} is not a name. Give text, and flatten lists of lists.")
    return str(value).strip()
