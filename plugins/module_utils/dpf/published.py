"""What DPF has published for a DPUService: its Service and EndpointSlices, and whether they are up to date."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..kube.client import SERVICES, SLICES, Json, Kube, dig, name_of
from .objects import PORT_NAME, dts_port, is_paused, named_port, title

SERVICE_NAME = "kubernetes.io/service-name"
CONDITIONS = ("ConfigPortsReconciled", "ApplicationsReady")
SLICE_LIMIT = 1000  # the API server refuses a slice with more endpoints
SLICE_NEARLY_FULL = 900


def read_slices(kube: Kube, namespace: str, services: Iterable[str]) -> dict[str, list[Json]]:
    """The slices of each named Service, in one request."""
    found: dict[str, list[Json]] = {name: [] for name in services}
    if found:
        for item in kube.list(SLICES, namespace, labels=f"{SERVICE_NAME} in ({','.join(found)})"):
            found[item["metadata"]["labels"][SERVICE_NAME]].append(item)
    return found


def crowding(service: str, slices: Iterable[Json]) -> list[str]:
    """A warning, if the Service is running out of room for endpoints."""
    fullest = max((len(item.get("endpoints") or []) for item in slices), default=0)
    if fullest < SLICE_NEARLY_FULL:
        return []
    return [
        f"The Service {service} has {fullest} endpoints in one EndpointSlice, which holds at most {SLICE_LIMIT}. "
        "DPF writes one slice for a service, and cannot update it beyond that. Put further DPUs in another "
        "DPUDeployment with its own DTS."
    ]


def condition(service: Json, kind: str) -> Json | None:
    """The condition, if it is about the present spec. An older verdict says nothing about our change."""
    for item in dig(service, "status", "conditions") or []:
        if item["type"] == kind and item.get("observedGeneration") == service["metadata"]["generation"]:
            return item
    return None


@dataclass(frozen=True)
class Published:
    services: dict[str, Json]
    slices: dict[str, list[Json]]

    @classmethod
    def read(cls, kube: Kube, namespace: str, dpu_services: Iterable[Json]) -> Published:
        services = {name_of(item): item for item in kube.list(SERVICES, namespace)}
        return cls(services, read_slices(kube, namespace, map(name_of, dpu_services)))

    def has_port(self, service: Json) -> bool:
        """Whether the Service and a slice both carry the port that the DPUService asks for."""
        name = name_of(service)
        served = named_port(dig(self.services.get(name), "spec"))
        if served is None or served["port"] != dig(dts_port(service), "port"):
            return False
        return any(map(named_port, self.slices[name]))

    def why_not_ready(self, service: Json) -> str | None:
        if is_paused(service):
            return f"{title(service)} is paused."
        for kind in CONDITIONS:
            verdict = condition(service, kind)
            if verdict is None:
                return f"DPF has not reported {kind} for the present spec of {title(service)}."
            if verdict["status"] != "True":
                return quote(service, verdict)
        if not self.has_port(service):
            return f"The Service and EndpointSlice of {title(service)} do not have the port {PORT_NAME}."
        return None

    def is_only_unhealthy(self, service: Json) -> bool:
        """Whether DPF has done its part for the port, whatever the state of the pods behind it."""
        ports, applications = (condition(service, kind) for kind in CONDITIONS)
        reconciled = dig(ports, "status") == "True" and applications is not None
        return self.has_port(service) and (reconciled or is_paused(service))

    def why_not_gone(self, service: Json) -> str | None:
        if named_port(dig(self.services.get(name_of(service)), "spec")):
            return f"The Service of {title(service)} still has the port {PORT_NAME}."
        return None


def quote(service: Json, verdict: Json) -> str:
    detail = ": ".join(filter(None, (verdict.get("reason"), verdict.get("message"))))
    return f"{title(service)} has {verdict['type']}={verdict['status']} ({detail})."
