"""The ports of servers and switches: whether one exists, may join a V-Net, and has an agent that reports."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..errors import listing
from .client import Json, Netris
from .health import UNKNOWN, heartbeats
from .names import dpu_name, parse_vf, unknown, vf_names
from .servers import HARDWARE, MAX_EXPLAINED, Dpu, dpus_of, read_server
from .vnets import owner

_LABEL = re.compile(r"iface\.([^=]+)=(.+)")
_ON_DPU = re.compile(r".+-dpu([0-9]+)")


class Ports:
    """Reads each node's ports once, and only when asked. Names are port@node."""

    def __init__(self, netris: Netris) -> None:
        self._netris = netris
        self._rows: dict[str, dict[str, Json]] = {}
        self._dpus: dict[str, dict[int, Dpu]] = {}
        self._explained: dict[tuple[str, str], str] = {}

    @cached_property
    def _nodes(self) -> dict[str, Json]:
        return {str(row.get("name")): row for row in self._netris.rows(HARDWARE)}

    @cached_property
    def _labels(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for node, row in self._nodes.items():
            for tag in row.get("tags") or []:
                if match := _LABEL.fullmatch(str(tag)):
                    found.setdefault(match[2], []).append(f"{match[1]}@{node}")
        return found

    def labelled(self, label: str) -> list[str]:
        return self._labels.get(label, [])

    def has_node(self, node: str) -> bool:
        return node in self._nodes

    def has_dpu_of(self, name: str) -> bool:
        port, _, node = name.partition("@")
        vf = parse_vf(port)
        return vf is not None and self._nodes.get(node, {}).get("type") == "server" and vf.dpu in self._dpus_of(node)

    def find(self, name: str) -> Json | None:
        port, _, node = name.partition("@")
        return self._of(node).get(port) if node in self._nodes else None

    def why_unknown(self, name: str) -> str | None:
        """None for a port that is listed, and for a VF that will be once its agent reports."""
        port, _, node = name.partition("@")
        if node not in self._nodes:
            return self._unknown("server or switch", node, self._nodes)
        if self.find(name):
            return None
        vf = parse_vf(port)
        if not vf or self._nodes[node].get("type") != "server":
            return self._unknown("port", name, (f"{each}@{node}" for each in self._of(node)))
        dpu = self._dpus_of(node).get(vf.dpu)
        if not dpu:
            has = listing([f"dpu{index}" for index in self._dpus[node]]) or "none"
            return f"{name} needs {dpu_name(vf.dpu, node)}, but that server's DPUs are: {has}. Register it first."
        each_pf = dpu.vf_count // dpu.ports
        if vf.pf < dpu.ports and vf.number < each_pf:
            return None
        names = vf_names(each_pf * dpu.ports, dpu.ports, dpu.index)
        ranges = [f"{names[pf * each_pf]} to {names[(pf + 1) * each_pf - 1]}" for pf in range(dpu.ports) if names]
        choice = f"Choose from {' and '.join(ranges)}." if ranges else "Use another DPU."
        return f"{name} is beyond the {dpu.vf_count} VFs of {dpu_name(vf.dpu, node)}. {choice}"

    def why_foreign(self, name: str, vnet: Json) -> list[str]:
        """Netris would refuse these too, but in a move only after the port has left its old V-Net."""
        row = self.find(name) or self._nodes.get(name.partition("@")[2], {})  # a VF to come takes after its server
        faults = []
        tenant, site = row.get("tenant"), row.get("site")
        if _outside(tenant, [vnet.get("tenant"), *(vnet.get("guestTenants") or [])]):
            faults.append(
                f"{name} belongs to tenant {row['tenant'].get('name')}, and V-Net {vnet['name']} to {owner(vnet)}. "
                "In Netris, make that tenant a guest of the V-Net, or give the port to its owner."
            )
        if _outside(site, vnet.get("sites") or []):
            faults.append(
                f"{name} is at site {row['site'].get('name')}, which V-Net {vnet['name']} does not span. "
                "Add the site to the V-Net in Netris."
            )
        return faults

    def not_ready(self, names: Iterable[str], require_heartbeat: bool) -> dict[str, str]:
        """The reason for each of these ports that has to wait for its DPU's agent. Reads anew what was missing."""
        dpus = {name: dpu for name in names if (dpu := _dpu_of(name))}
        beats = (heartbeats(self._netris) if dpus and require_heartbeat else None) or {}
        reasons = {}
        for name, dpu in dpus.items():
            if require_heartbeat and beats.get(dpu) != "ok":
                reasons[name] = f"{dpu} (heartbeat {beats.get(dpu, UNKNOWN)})"
        reporting = [name for name in dpus if name not in reasons]
        for node in {name.partition("@")[2] for name in reporting if not self.find(name)}:
            self._rows.pop(node, None)
        reasons.update((name, f"{dpus[name]} (VFs not listed)") for name in reporting if not self.find(name))
        return reasons

    def _dpus_of(self, node: str) -> dict[int, Dpu]:
        if node not in self._dpus:
            self._dpus[node] = {dpu.index: dpu for dpu in dpus_of(read_server(self._netris, self._nodes[node]["id"]))}
        return self._dpus[node]

    def _of(self, node: str) -> dict[str, Json]:
        if node not in self._rows:
            node_id = str(self._nodes[node]["id"])
            rows = self._netris.rows("/api/v2/ports", switchID=node_id)
            self._rows[node] = {str(row.get("port")): row for row in rows if _id(row.get("switch")) == node_id}
        return self._rows[node]

    def _unknown(self, kind: str, name: str, known: Iterable[str]) -> str:
        """A search for near matches reads every name, so only the first few get one."""
        if (kind, name) not in self._explained and len(self._explained) < MAX_EXPLAINED:
            self._explained[kind, name] = unknown(kind, name, known)
        return self._explained.get((kind, name), f"Netris has no {kind} {name}.")


def _dpu_of(name: str) -> str | None:
    port, _, node = name.partition("@")
    match = _ON_DPU.fullmatch(port)
    return dpu_name(int(match[1]), node) if match else None


def _id(reference: Any) -> str:
    return str(reference.get("id") or "") if isinstance(reference, dict) else ""


def _outside(reference: Any, allowed: list[Any]) -> bool:
    """What Netris does not tell is left for it to judge."""
    ids = {_id(each) for each in allowed} - {""}
    return bool(_id(reference) and ids) and _id(reference) not in ids
