"""Describes the DTS services of a cluster and their targets."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..errors import listing
from ..kube import Json, Kube, dig
from .finding import Workload
from .objects import PORT_NAME, config_ports, dts_port, name_of
from .published import Published
from .targets import ServicePort, Target, as_result


@dataclass
class Survey:
    services: list[Json] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def survey(kube: Kube, namespace: str, workloads: list[Workload], cluster_domain: str) -> Survey:
    published = Published.read(kube, namespace, [item for workload in workloads for item in workload.revisions])
    found = Survey()
    for workload in workloads:
        current: list[Target] = []
        superseded: list[Target] = []
        for service in workload.revisions:
            port = ServicePort(name_of(service), namespace, cluster_domain)
            targets = port.targets(published.slices[port.service])
            (current if service in workload.current else superseded).extend(targets)
            found.services.append(
                {
                    "name": port.service,
                    "namespace": namespace,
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
                    "targets": as_result(targets),
                }
            )
        found.targets += current
        behind = {target.dpu_instance for target in superseded} - {target.dpu_instance for target in current}
        if behind:
            found.warnings.append(
                f"DPF is rolling out a new revision of {workload}. Only an older revision lists these DPUs, so they "
                f"are not among the targets until it reaches them: {listing(sorted(behind))}."
            )
    found.services.sort(key=lambda service: service["name"])
    return found
