"""Netris's servers and their DPUs as inventory hosts."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator
from typing import Any

from ...module_utils.errors import TelemetryError, listing
from ...module_utils.netris.client import Json, Netris
from ...module_utils.netris.names import dpu_name, interface_label
from ...module_utils.netris.servers import dpus_of, read_servers

GROUPS = {"server": "netris_servers", "dpu": "netris_dpus"}
# Left to itself, SSH would read dpu1@gpu01 as a user of the server, and a DPU's play would run there.
NO_ADDRESS = "no-management-address.invalid"
# A host's name cannot be marked as plain text, and SSH gives - and @ a meaning.
_UNUSABLE_NAME = re.compile(r"^-|[{@]")


def read_hosts(netris: Netris) -> Json:
    """`hosts`, pairs of name and variables, and `warnings`. It is plain JSON, for the inventory cache."""
    servers = read_servers(netris)
    unusable = [repr(server["name"]) for server in servers if _UNUSABLE_NAME.search(str(server["name"]))]
    if unusable:
        raise TelemetryError(
            f"{netris.source} has servers whose names Ansible or SSH would misread: {listing(unusable)}. "
            "Rename them, without {, @ or a leading -."
        )
    hosts = [host for server in servers for host in _hosts_of(server)]
    return {"hosts": hosts, "warnings": _warnings(netris, dict(hosts))}


def groups_of(variables: Json) -> list[str]:
    return [GROUPS[variables["netris_kind"]], *(_group(kind, value) for kind, value in _grouped_by(variables))]


def _hosts_of(server: Json) -> Iterator[tuple[str, Json]]:
    """Only chosen fields become variables: customData, for one, may hold other systems' secrets."""
    name, dpus = str(server["name"]), dpus_of(server)
    shared = {
        "netris_server": name,
        "netris_site": _name(server.get("site")),
        "netris_tenant": _name(server.get("tenant")),
        "netris_labels": [str(tag) for tag in server.get("tags") or [] if tag],
    }
    own = {
        "netris_kind": "server",
        "netris_description": server.get("description") or None,
        "netris_management_address": _address(server.get("mgmtAddress")),
        "netris_loopback_address": _address(server.get("mainAddress")),
        "netris_profile": _name(server.get("profile")),
        "netris_server_dpus": [dpu_name(dpu.index, name) for dpu in dpus],
    }
    yield name, {**shared, **own}
    for dpu in dpus:
        address = _address(dpu.management_address)
        own = {
            "ansible_host": address or NO_ADDRESS,
            "netris_kind": "dpu",
            "netris_index": dpu.index,
            "netris_serial_number": dpu.serial_number,
            "netris_vf_count": dpu.vf_count,
            "netris_uplinks": dpu.ports,
            "netris_management_address": address,
            "netris_loopback_address": _address(dpu.loopback_address),
            "netris_asn": dpu.asn,
            "netris_profile": dpu.profile,
        }
        yield dpu_name(dpu.index, name), {**shared, **own}


def _warnings(netris: Netris, hosts: dict[str, Json]) -> list[str]:
    warnings = [] if hosts else [f"{netris.source} shows this user no servers. Check the user's rights."]
    unreachable = [name for name, variables in hosts.items() if variables.get("ansible_host") == NO_ADDRESS]
    if unreachable:
        warnings.append(f"Netris has no management address for {listing(unreachable)}. Give them one to reach them.")
    spellings: dict[str, set[str]] = {}
    for kind, value in {pair for variables in hosts.values() for pair in _grouped_by(variables)}:
        spellings.setdefault(_group(kind, value), set()).add(value)
    for group, values in sorted(spellings.items()):
        if len(values) > 1:
            warnings.append(f"{group} joins {listing(sorted(map(repr, values)))}. Part them with the option groups.")
    return warnings


def _grouped_by(variables: Json) -> list[tuple[str, str]]:
    pairs = [("site", variables["netris_site"]), ("tenant", variables["netris_tenant"])]
    for tag in variables["netris_labels"]:
        label = interface_label(tag)
        pairs.append(("label", label.value if label else tag))
    return [(kind, value) for kind, value in pairs if value]


def _group(kind: str, value: str) -> str:
    return re.sub(r"\W", "_", f"netris_{kind}_{value}".lower())


def _name(reference: Any) -> str | None:
    return str(reference.get("name") or "") or None if isinstance(reference, dict) else None


def _address(value: Any) -> str | None:
    """None also for "auto", which stands until Netris assigns one."""
    try:
        return str(ipaddress.ip_interface(str(value).strip()).ip)
    except ValueError:
        return None
