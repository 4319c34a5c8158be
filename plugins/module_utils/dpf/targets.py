"""A DPU's scrape target, and the names under which cluster DNS knows it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..errors import InvalidInput, TelemetryError
from ..kube.client import Json
from .objects import NAMESPACE, PORT_NAME, named_port

CLUSTER_DOMAIN = "cluster.local"
_DNS_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_SRV_NAME = re.compile(r"_([^.]+)\._tcp\.([^.]+)\.([^.]+)\.svc\.(.+)")


class NoTargets(TelemetryError):
    """A clear answer that there is nothing under a name. A failure to get an answer is never this."""


@dataclass(frozen=True)
class Target:
    host: str
    port: int
    address: str | None
    dpu: str | None = None
    host_node: str | None = None

    @property
    def dpu_instance(self) -> str:
        return self.host.partition(".")[0]


def as_result(targets: Iterable[Target], *, names: bool = False) -> list[Json]:
    """Sorted as plain text, each host and port once. `names` adds those of the DPU and its host."""
    fields = ("dpu_instance", "host", "port", "address", *(("dpu", "host_node") if names else ()))
    unique = {(target.dpu_instance, target.host, target.port): target for target in targets}
    return [{name: getattr(unique[key], name) for name in fields} for key in sorted(unique)]


def dns_name(text: str) -> str:
    """A checked name, in lower case and with no final dot."""
    name = text.strip().lower().removesuffix(".")
    if len(name) > 253 or not _DNS_NAME.fullmatch(name):
        raise InvalidInput(
            f"{text!r} is not a DNS name. Give a service such as dts-mk55x, or a full SRV name, and check "
            "namespace and cluster_domain."
        )
    return name


@dataclass(frozen=True)
class ServicePort:
    """One named port of one Kubernetes Service."""

    service: str
    namespace: str = NAMESPACE
    cluster_domain: str = CLUSTER_DOMAIN
    port_name: str = PORT_NAME

    @staticmethod
    def is_srv_name(name: str) -> bool:
        return bool(_SRV_NAME.fullmatch(name))

    @classmethod
    def parse(cls, srv_name: str) -> ServicePort:
        match = _SRV_NAME.fullmatch(srv_name)
        if not match:
            raise InvalidInput(
                f"{srv_name} is not the SRV name of a Kubernetes Service, so it has no EndpointSlices. "
                "Give a service's name, or _PORT._tcp.SERVICE.NAMESPACE.svc.DOMAIN."
            )
        port_name, service, namespace, cluster_domain = match.groups()
        return cls(service, namespace, cluster_domain, port_name)

    @property
    def domain(self) -> str:
        return dns_name(f"{self.service}.{self.namespace}.svc.{self.cluster_domain}")

    @property
    def srv_name(self) -> str:
        return dns_name(f"_{self.port_name}._tcp.{self.domain}")

    def targets(self, slices: Iterable[Json]) -> list[Target]:
        """The endpoints of the Service's slices, named as cluster DNS names them."""
        domain, found = self.domain, []
        for endpoint_slice in slices:
            port = named_port(endpoint_slice, self.port_name)
            if port is None or port.get("port") is None:
                continue
            for endpoint in endpoint_slice.get("endpoints") or []:
                address, dpu = endpoint["addresses"][0], endpoint.get("hostname")
                host = f"{dpu or dashed(address)}.{domain}"
                found.append(Target(host, port["port"], address, dpu, endpoint.get("nodeName")))
        return found


def dashed(address: str) -> str:
    label = re.sub("[.:]", "-", address)
    return label + "0" if label.endswith("-") else label
