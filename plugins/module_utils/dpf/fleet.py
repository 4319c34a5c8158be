"""DPF's DPU objects and their hosts, and which of them an endpoint stands for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..kube.client import Forbidden, Json, KindMissing, Kube, Resource, dig, name_of
from .finding import OWNED_BY
from .objects import DPU_NODES, DPUS
from .targets import Target, dashed


@dataclass(frozen=True)
class Dpu:
    name: str
    host: str | None  # as DPF names it
    addresses: tuple[str, ...]
    serial_number: str | None = None
    phase: str | None = None
    owner: str | None = None  # NAMESPACE_NAME of its DPUDeployment

    @classmethod
    def of(cls, obj: Json) -> Dpu:
        """The oldest DPF has nodeName for the host, and no addresses."""
        listed = dig(obj, "status", "addresses") or []
        addresses = [item["address"] for item in listed if item["type"] == "InternalIP"]
        addresses.sort(key=lambda address: ":" in address)  # IPv4 first, as in DPF's slices
        host = dig(obj, "spec", "dpuNodeName") or dig(obj, "spec", "nodeName")
        phase, owner = dig(obj, "status", "phase"), dig(obj, "metadata", "labels", OWNED_BY)
        return cls(name_of(obj), host, tuple(addresses), dig(obj, "spec", "serialNumber"), phase, owner)


class Fleet:
    def __init__(self, dpus: Iterable[Json], dpu_nodes: Iterable[Json], refusal: str = "") -> None:
        self.refusal = refusal  # why the DPU objects may not be listed
        self._nodes = {name_of(node): dig(node, "status", "kubeNodeRef") for node in dpu_nodes}
        self._by_name = {dpu.name: dpu for dpu in map(Dpu.of, dpus)}
        self._by_address: dict[str | None, list[Dpu]] = defaultdict(list)
        self._by_host: dict[str | None, list[Dpu]] = defaultdict(list)
        for dpu in self._by_name.values():
            for address in set(dpu.addresses):
                self._by_address[address].append(dpu)
            # An endpoint's nodeName is the DPUNode's in one DPF version, and the host's own in another.
            for host in filter(None, {dpu.host, self.node_of(dpu.host)}):
                self._by_host[host].append(dpu)

    @classmethod
    def read(cls, kube: Kube, namespace: str, warnings: list[str]) -> Fleet:
        refusals: list[str] = []
        dpus = read_if_allowed(kube, DPUS, namespace, refusals, "Endpoints without a host name get no DPU name.")
        warnings += refusals
        return cls(dpus, read_dpu_nodes(kube, namespace, warnings), "".join(refusals))

    def node_of(self, host: str | None) -> str | None:
        """The host's Kubernetes node. A host that is none keeps DPF's name."""
        return self._nodes.get(host or "") or host

    def named(self, targets: list[Target]) -> list[Target]:
        """One service's targets, each with the names of its DPU and host as far as they are certain."""
        per_host = Counter(host for host, _ in {(target.host_node, target.address) for target in targets})
        named = []
        for target in targets:
            dpu = self._behind(target, alone=per_host[target.host_node] == 1)
            host = (dpu.host if dpu else None) or target.host_node
            named.append(replace(target, dpu=dpu.name if dpu else target.dpu, host_node=self.node_of(host)))
        return named

    def identities(self, targets: Iterable[Target]) -> list[Json]:
        """Each DPU once, with what others may know it by. `targets` are named, and may be of several revisions."""
        behind: dict[str, list[Target]] = {name: [] for name in self._by_name}
        for target in targets:
            behind.setdefault(target.dpu or target.dpu_instance, []).append(target)
        found = []
        for name, its in sorted(behind.items()):
            dpu = self._by_name.get(name) or Dpu(name, None, ())
            addresses = {*dpu.addresses, *(target.address for target in its if target.address)}
            # One that is away, as during a reboot, comes back under its name or its address.
            expected = [name.partition(".")[0], *map(dashed, dpu.addresses[:1])]
            instances = {target.dpu_instance for target in its} or set(expected)
            identity = {"name": name, "serial_number": dpu.serial_number}
            found.append({**identity, "addresses": sorted(addresses), "dpu_instances": sorted(instances)})
        return found

    def conditions(self, owners: set[str] | None) -> dict[str, Json]:
        """What DPF says of each DPU. `owners` are the DPUDeployments that have DTS, or None if it runs everywhere."""
        return {
            dpu.name: {
                "host_node": self.node_of(dpu.host),
                "phase": dpu.phase,
                "runs_dts": owners is None or dpu.owner is None or dpu.owner in owners,
            }
            for dpu in self._by_name.values()
        }

    def _behind(self, target: Target, *, alone: bool) -> Dpu | None:
        if target.dpu:
            return self._by_name.get(target.dpu)
        at_address, in_host = self._by_address.get(target.address, []), self._by_host.get(target.host_node, [])
        both = [dpu for dpu in at_address if dpu in in_host]
        return next((found[0] for found in (at_address, both, in_host if alone else []) if len(found) == 1), None)


def read_dpu_nodes(kube: Kube, namespace: str, warnings: list[str]) -> list[Json]:
    return read_if_allowed(kube, DPU_NODES, namespace, warnings, "Hosts keep DPF's names, not their Kubernetes nodes'.")


def read_if_allowed(kube: Kube, resource: Resource, namespace: str, warnings: list[str], loss: str) -> list[Json]:
    try:
        return kube.list(resource, namespace)
    except KindMissing:
        return []
    except Forbidden as error:
        warnings.append(f"{loss} {error}")
        return []
