"""Describes the DTS services of a cluster and their targets."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..errors import listing
from ..kube.client import Json, Kube, dig, name_of
from .finding import Workload
from .fleet import Fleet
from .objects import PORT_NAME, config_ports, dts_port
from .published import Published, crowding
from .targets import ServicePort, Target, as_result


@dataclass
class Overview:
    services: list[Json] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    dpus: list[Json] = field(default_factory=list)
    conditions: dict[str, Json] = field(default_factory=dict)
    dpus_refused: str = ""
    warnings: list[str] = field(default_factory=list)


def read_overview(
    kube: Kube,
    namespace: str,
    workloads: list[Workload],
    cluster_domain: str,
    *,
    names: bool = False,
    conditions: bool = False,
) -> Overview:
    """With `names`, DPF's DPU objects are read too, and each target names its DPU and host.

    With `conditions` they are read even where no service has a target.
    """
    published = Published.read(kube, namespace, [item for workload in workloads for item in workload.revisions])
    found = Overview()
    ports = {name: ServicePort(name, namespace, cluster_domain) for name in published.slices}
    listed = {name: port.targets(published.slices[name]) for name, port in ports.items()}
    if conditions or (names and any(listed.values())):
        fleet = Fleet.read(kube, namespace, found.warnings)
        listed = {name: fleet.named(targets) for name, targets in listed.items()}
        found.dpus = fleet.identities(target for targets in listed.values() for target in targets)
        if conditions:
            found.dpus_refused = fleet.refusal
            owners = {f"{namespace}_{workload.deployment}" for workload in workloads}
            found.conditions = fleet.conditions(owners if all(each.deployment for each in workloads) else None)
    for workload in workloads:
        for service in workload.revisions:
            name = name_of(service)
            targets = as_result(listed[name], names=names)
            found.services.append({**_describe(workload, service, ports[name], published), "targets": targets})
            found.warnings += crowding(name, published.slices[name])
        current = [target for service in workload.current for target in listed[name_of(service)]]
        behind = _left_behind(current, [listed[name_of(service)] for service in workload.superseded])
        found.targets += current + behind
        if behind:
            found.warnings.append(
                f"DPF is rolling out a new revision of {workload}. These DPUs are listed under an older revision "
                f"until it reaches them: {listing(sorted(target.dpu_instance for target in behind))}."
            )
    found.services.sort(key=lambda service: service["name"])
    return found


def _left_behind(current: list[Target], older: list[list[Target]]) -> list[Target]:
    """The DPUs that no younger revision lists. One revision may have host names where the next has none."""
    behind: list[Target] = []
    for targets in older:
        seen = {key for target in current + behind for key in (target.dpu_instance, target.address)}
        behind += [target for target in targets if seen.isdisjoint((target.dpu_instance, target.address))]
    return behind


def _describe(workload: Workload, service: Json, port: ServicePort, published: Published) -> Json:
    return {
        "name": port.service,
        "namespace": port.namespace,
        "key": workload.key,
        "deployment": workload.deployment,
        "generated": workload.deployment is not None,
        "current": service in workload.current,
        "exposed": dts_port(service) is not None,
        "ready": published.why_not_ready(service) is None,
        "service_type": dig(config_ports(service), "serviceType"),
        "slice_pattern": workload.name_pattern,
        "srv_name": port.srv_name,
        "port_name": PORT_NAME,
        "port": dig(dts_port(service), "port"),
    }
