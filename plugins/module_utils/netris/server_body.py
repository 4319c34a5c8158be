"""A server as Netris wants it written, and how two readings of it differ."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .client import Json
from .dpu_plan import Plan, satisfies, settings_of
from .names import dpu_name
from .servers import ROLES, dpus_of, port_name, role_of

# What an operator sets. The rest of a reply is status, which changes by itself.
CONFIGURATION = (
    "name",
    "description",
    "tenant",
    "site",
    "profile",
    "mainAddress",
    "mgmtAddress",
    "asn",
    "portCount",
    "srvRole",
    "uuid",
    "customData",
    "tags",
    "links",
    "maintenanceMode",
)
# Records that are deleted with the server.
OWN_RECORDS = ("id", "asnID", "asnNumber", "mainIP", "mgmtIP")
PLAIN_FIELDS = {
    "serial_number": "serialNumber",
    "vf_count": "vfCount",
    "management_address": "mgmtAddress",
    "loopback_address": "mainAddress",
}


class Lookups(NamedTuple):
    """What a body needs from the rest of the controller: profile ids by name, and port templates by role."""

    profiles: Mapping[str, Any]
    templates: Mapping[str, Json]


def update_body(plan: Plan, lookups: Lookups) -> Json:
    """All that was read, since PUT replaces the whole server, with the plan's changes."""
    existing = {dpu.index: dpu.raw for dpu in dpus_of(plan.server)}
    dpus = {index: _writable(existing.get(index) or _blank(index)) for index in plan.after}
    for index, option, value in plan.changes():
        _set(dpus[index], option, value, lookups)
    return {**plan.server, "dpus": list(dpus.values())}


def creation_body(plan: Plan, lookups: Lookups) -> Json:
    """The same without the ids that a deletion makes void."""
    body = _without(update_body(plan, lookups), *OWN_RECORDS)
    body["dpus"] = [{**_without(dpu, "id"), "asnNumber": _without(dpu.get("asnNumber"), "id")} for dpu in body["dpus"]]
    body["links"] = [{**link, "local": _without(link["local"], "id")} for link in body.get("links") or []]
    return body


def changed_fields(old: Json, new: Json) -> list[str]:
    return [
        field for field in CONFIGURATION if _comparable(field, old.get(field)) != _comparable(field, new.get(field))
    ]


def differences(plan: Plan, server: Json) -> list[str]:
    """How `server` departs from the plan's outcome. The server's own values are not shown: custom data is free text."""
    found = [f"its {field} changed" for field in changed_fields(plan.server, server)]
    actual = settings_of(server)
    for index in sorted(actual.keys() | plan.after.keys()):
        name = dpu_name(index, plan.name)
        if index not in actual or index not in plan.after:
            found.append(f"{name} is {'there' if index in actual else 'missing'}")
            continue
        found += [
            f"{option} of {name} is {actual[index][option]}, not {value}"
            for option, value in plan.after[index].items()
            if not satisfies(option, actual[index][option], value)
        ]
    if plan.action != "recreate":
        ids = {dpu.index: str(dpu.raw.get("id")) for dpu in dpus_of(plan.server)}
        found += [
            f"{dpu_name(dpu.index, plan.name)} was replaced, so check the V-Nets of its VFs"
            for dpu in dpus_of(server)
            if dpu.index in ids and ids[dpu.index] != str(dpu.raw.get("id"))
        ]
    return found


def _blank(index: int) -> Json:
    """As the vendor's client writes what is unset."""
    return {"index": index, "asnNumber": {"asn": ""}, "mainAddress": "", "mgmtAddress": "", "profile": {}}


def _writable(raw: Json) -> Json:
    return {**raw, "portmap": [{**entry, "srvPort": port_name(entry)} for entry in raw.get("portmap") or []]}


def _set(dpu: Json, option: str, value: Any, lookups: Lookups) -> None:
    if option in ROLES:
        entry = next((entry for entry in dpu["portmap"] if role_of(entry) == option), None)
        if entry is None:
            dpu["portmap"].append({**lookups.templates[option], "srvPort": value})
        elif value is None:
            dpu["portmap"].remove(entry)
        else:
            entry["srvPort"] = value
    elif option == "asn":
        dpu["asnNumber"] = {**(dpu.get("asnNumber") or {}), "asn": value}
    elif option == "profile":
        dpu["profile"] = {"id": lookups.profiles[value], "name": value}
    else:
        dpu[PLAIN_FIELDS[option]] = value


def _without(fields: Json | None, *names: str) -> Json:
    return {name: value for name, value in (fields or {}).items() if name not in names}


def _comparable(field: str, value: Any) -> Any:
    """Unset has several spellings, a number may come as text, and the lists have no order."""
    if field == "links":
        return sorted((_end(link["local"]), _end(link["remote"])) for link in value or [])
    if field == "tags":
        return sorted(value or [])
    if field in ("tenant", "site", "profile") and isinstance(value, dict):
        value = value.get("id")
    return "" if value in (None, 0, "0") else str(value)


def _end(port: Json) -> str:
    """By name, which outlasts a recreation."""
    return str(port.get("name") or port.get("id"))
