"""The health of DPUs and of their servers, and the V-Nets of their VFs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from . import health
from .client import Json, Netris
from .health import UNKNOWN, Check
from .names import Vf, dpu_name, interface_label, parse_vf
from .servers import Dpu, dpus_of, read_servers
from .vnets import labels_of, memberships, owner, read_vnets, vlan_of

COUNTED = ("ok", "warning", "critical")
_WORST_FIRST = ("critical", "warning", UNKNOWN, "ok")


def report(netris: Netris, names: Sequence[str] | None, with_memberships: bool, with_health: bool = True) -> Json:
    servers = [server for server in read_servers(netris, names) if names is not None or dpus_of(server)]
    heartbeats = health.heartbeats(netris) if with_health else None
    checks = health.checks(netris) if with_health else {}
    result: Json = {"version": netris.version(), "heartbeats_read": heartbeats is not None, "dpus": [], "servers": []}
    for server in servers:
        dpus = []
        for dpu in dpus_of(server):
            name = dpu_name(dpu.index, server["name"])
            state = judge(None if heartbeats is None else heartbeats.get(name, UNKNOWN), checks.get(name, []))
            dpus.append({"name": name, "index": dpu.index, "vf_count": dpu.vf_count, **_identity(server, dpu), **state})
        result["dpus"] += dpus
        result["servers"].append(_totals(server["name"], dpus))
    if with_memberships:
        result["vfs"] = vf_rows(servers, read_vnets(netris))
    return result


def judge(heartbeat: str | None, checks: Sequence[Check]) -> Json:
    """One DPU's state. Whatever keeps it from "ok" is among its problems. None: no heartbeats were read."""
    findings = []
    if heartbeat is None:
        findings.append((UNKNOWN, "The controller's heartbeats were not asked for, or it has no such view."))
    elif heartbeat == UNKNOWN:
        findings.append((UNKNOWN, "Netris has no heartbeat from it. Check that DPF has installed its agent."))
    elif heartbeat != "ok":
        level = "warning" if heartbeat == "warning" else "critical"
        findings.append((level, f"Its heartbeat is {heartbeat}. Check its agent and its management network."))
    if not checks:
        findings.append((UNKNOWN, "Netris has no health checks of it."))
    for check in checks:
        if check.status != "ok":
            said = f"{check.name} is {check.status}" + (f": {check.message}" if check.message else ".")
            findings.append((check.status if check.status in COUNTED else UNKNOWN, said))
    findings.sort(key=lambda finding: _WORST_FIRST.index(finding[0]))
    return {
        "heartbeat": heartbeat or UNKNOWN,
        "checks": {status: sum(check.status == status for check in checks) for status in COUNTED},
        "health": findings[0][0] if findings else "ok",
        "problems": [said for _, said in findings],
    }


def vf_rows(servers: Iterable[Json], vnets: Sequence[Json]) -> list[Json]:
    """One row per VF and V-Net, in the order of the servers, then of the VFs' numbers."""
    direct: dict[str, dict[str, list[Json]]] = {}
    for name, places in memberships(vnets).items():
        port, _, node = name.partition("@")
        direct.setdefault(node, {})[port] = places
    selecting = _selecting(vnets)
    rows = []
    for server in servers:
        dpus = {dpu.index: dpu for dpu in dpus_of(server)}
        listed = direct.get(server["name"], {})
        ports = _with_labelled(listed, server.get("tags") or [], selecting)
        vfs = {
            port: vf
            for port in ports
            if (vf := parse_vf(port)) and vf.dpu in dpus and (port in listed or _exists(vf, dpus[vf.dpu]))
        }
        for port, vf in sorted(vfs.items(), key=lambda item: (item[1].dpu, item[1])):
            row = {
                "name": f"{port}@{server['name']}",
                "dpu": dpu_name(vf.dpu, server["name"]),
                "interface": vf.representor,
                **_identity(server, dpus[vf.dpu]),
            }
            rows += [{**row, **place} for place in sorted(ports[port], key=lambda place: place["vnet"])]
    return rows


def _exists(vf: Vf, dpu: Dpu) -> bool:
    """A label is free text, so it can name a VF that is not there."""
    return vf.pf < dpu.ports and vf.number < dpu.vf_count // dpu.ports


def _selecting(vnets: Iterable[Json]) -> dict[str, list[Json]]:
    """The memberships that each label gives."""
    found: dict[str, list[Json]] = {}
    for vnet in vnets:
        for label, tagged in labels_of(vnet).items():
            place = {"vnet": vnet["name"], "tenant": owner(vnet), "vlan": vlan_of(vnet), "tagged": tagged}
            found.setdefault(label, []).append(place)
    return found


def _with_labelled(
    direct: dict[str, list[Json]], tags: Iterable[str], selecting: dict[str, list[Json]]
) -> dict[str, list[Json]]:
    """A V-Net may not list what it selects by label. A direct entry wins, and a port is untagged once at most."""
    ports = {port: list(places) for port, places in direct.items()}
    for label in filter(None, (interface_label(str(tag)) for tag in tags)):
        for place in selecting.get(label.value, []):
            held = ports.setdefault(label.port, [])
            if all(other["vnet"] != place["vnet"] and (other["tagged"] or place["tagged"]) for other in held):
                held.append(place)
    return ports


def _identity(server: Json, dpu: Dpu) -> Json:
    return {"server": server["name"], "serial_number": dpu.serial_number, "management_address": dpu.management_address}


def _totals(server: str, dpus: Sequence[Json]) -> Json:
    beats = [dpu["heartbeat"] for dpu in dpus]
    return {
        "name": server,
        "dpus": [dpu["name"] for dpu in dpus],
        "heartbeats": {word: beats.count(word) for word in sorted(set(beats))},
        "checks": {status: sum(dpu["checks"][status] for dpu in dpus) for status in COUNTED},
        "health": min((dpu["health"] for dpu in dpus), key=_WORST_FIRST.index, default=UNKNOWN),
        "problems": [f"{dpu['name']}: {problem}" for dpu in dpus for problem in dpu["problems"]]
        if dpus
        else [f"{server} has no DPUs in Netris. Register them with netris_server_dpus."],
    }
