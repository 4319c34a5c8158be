"""Reads the servers of Netris's inventory, and the DPUs inside them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..errors import InvalidInput, TelemetryError
from .client import Json, Netris
from .names import unknown

HARDWARE = "/api/v2/hw"
UPLINKS = {"port1": 1, "port2": 2}  # with their dpuPortNumber
MGMT = "mgmt_port"
ROLES = (*UPLINKS, MGMT)
MAX_EXPLAINED = 10  # a search for near matches reads every name


class Dpu(NamedTuple):
    """What is unset is None. The addresses have no prefix length, and `profile` is a name."""

    index: int  # type: ignore[assignment]  # hides tuple.index, which nobody calls on a DPU
    serial_number: str | None
    vf_count: int
    ports: int
    management_address: str | None
    loopback_address: str | None
    asn: str | None
    profile: str | None
    raw: Json


def list_servers(netris: Netris) -> dict[str, Json]:
    """List rows by name. They are incomplete: never write one back."""
    return {str(row["name"]): row for row in netris.rows(HARDWARE, type="server") if row.get("type") == "server"}


def read_server(netris: Netris, server_id: int | str) -> Json:
    server = netris.get(f"{HARDWARE}/{server_id}")
    if not isinstance(server, dict) or str(server.get("id")) != str(server_id) or not server.get("name"):
        raise TelemetryError(
            f"{netris.source} lists the server with id {server_id} but did not return it. "
            "It may have been deleted meanwhile: run again."
        )
    return server


def read_servers(netris: Netris, names: Iterable[str] | None = None) -> list[Json]:
    """Whole objects: those named, in that order, or all by name."""
    rows = list_servers(netris)
    wanted = sorted(rows) if names is None else list(dict.fromkeys(names))
    faults = unknown_servers(wanted, rows)
    if faults:
        raise InvalidInput(" ".join(faults))
    return [read_server(netris, rows[name]["id"]) for name in wanted]


def unknown_servers(names: Iterable[str], known: Mapping[str, Json]) -> list[str]:
    missing = [name for name in names if name not in known]
    faults = [unknown("server", name, known) for name in missing[:MAX_EXPLAINED]]
    if len(missing) > MAX_EXPLAINED:
        faults.append(f"{len(missing) - MAX_EXPLAINED} more servers are unknown.")
    return faults


def dpus_of(server: Json) -> list[Dpu]:
    """In the order of their indexes."""
    try:
        return sorted((_dpu(raw) for raw in server.get("dpus") or []), key=lambda dpu: dpu.index)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise TelemetryError(
            f"Netris describes the DPUs of {server.get('name')} in an unknown form. "
            "Open that server in its web interface, and check each DPU's ports and VF count."
        ) from None


def mappings(raw: Json) -> dict[str, str]:
    """The server's port for each of the ROLES that one element of `dpus` maps."""
    return {role_of(entry): port_name(entry) for entry in raw.get("portmap") or [] if port_name(entry)}


def role_of(entry: Json) -> str:
    """The MGMT port's number is not public and may repeat an uplink's, so a telling type comes first."""
    role = f"port{entry['dpuPortNumber']}"
    return role if role in UPLINKS and not re.search("mgmt|manage", str(entry.get("type")).lower()) else MGMT


def port_name(entry: Json) -> str:
    """An entry of `portmap` is read with an object, and written with the bare name."""
    return _inside(entry.get("srvPort"), "port") or ""


def _dpu(raw: Json) -> Dpu:
    asn = _inside(raw.get("asnNumber"), "asn")
    return Dpu(
        index=int(raw["index"]),
        serial_number=_text(raw.get("serialNumber")),
        vf_count=int(raw.get("vfCount") or 0),
        ports=2 if mappings(raw).keys() >= UPLINKS.keys() else 1,
        management_address=_address(raw.get("mgmtAddress")),
        loopback_address=_address(raw.get("mainAddress")),
        asn=None if asn == "0" else asn,
        profile=_inside(raw.get("profile"), "name"),
        raw=raw,
    )


def _text(value: Any) -> str | None:
    return None if value is None else str(value).strip() or None


def _inside(value: Any, key: str) -> str | None:
    return _text(value.get(key) if isinstance(value, dict) else value)


def _address(value: Any) -> str | None:
    return (_text(value) or "").partition("/")[0] or None
