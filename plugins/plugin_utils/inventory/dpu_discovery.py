"""Chooses between DNS and EndpointSlices, so that a fleet is listed whole or not at all."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ...module_utils.dpf import dns_clients
from ...module_utils.dpf.finding import NoDts, read_cluster
from ...module_utils.dpf.overview import read_overview
from ...module_utils.dpf.published import crowding, read_slices
from ...module_utils.dpf.srv import Incomplete, Resolver
from ...module_utils.dpf.targets import NoTargets, ServicePort, Target, dns_name
from ...module_utils.errors import TelemetryError, listing, require_library
from ...module_utils.kube.client import Kube


class Discovery:
    """`options` are the dpu_targets lookup's own, and `auth` those of the Kubernetes client."""

    def __init__(self, options: Mapping[str, Any], auth: Mapping[str, Any]) -> None:
        self._options, self._auth = options, auth
        self.warnings: list[str] = []

    @cached_property
    def _kube(self) -> Kube:
        return Kube(self._auth, self._options["timeout"])

    @cached_property
    def _resolver(self) -> Resolver:
        require_library("dnspython", dns_clients.IMPORT_ERROR)
        options = self._options
        return Resolver(
            dns_clients.ask_dnspython, options["nameserver"], options["nameserver_port"], options["timeout"]
        )

    def named(self, term: str) -> list[Target]:
        """The DPUs of a service name or a full SRV name."""
        name = dns_name(term)
        if "." not in name:
            options = self._options
            name = ServicePort(name, options["namespace"], options["cluster_domain"], options["port_name"]).srv_name
        # A kubeconfig that merely lies around may be another cluster's.
        cluster_given = bool(self._auth.get("kubeconfig") or self._auth.get("host"))
        try:
            if self._reads_slices(can=cluster_given and ServicePort.is_srv_name(name)):
                return self._from_slices(name)
            return self._from_dns(name, may_fall_back=cluster_given)
        except NoTargets as error:
            return self._nothing(error)

    def current(self) -> list[Target]:
        """The DPUs of every DTS. During a rollout, each is listed under the youngest revision that has it."""
        namespace = self._options["namespace"]
        try:
            workloads = read_cluster(self._kube, namespace).find(self._options["name"])
        except NoDts as error:
            return self._nothing(error)
        found = read_overview(self._kube, namespace, workloads, self._options["cluster_domain"])
        self.warnings += found.warnings
        closed = [service["name"] for service in found.services if service["current"] and not service["exposed"]]
        if closed:
            self._nothing(NoTargets(f"DTS is not exposed on {listing(closed)}. Run the dts role or dts_service."))
        if not found.targets:
            return self._nothing(NoTargets(f"DTS in namespace {namespace} has no endpoints. Check DPF's DPUs."))
        if self._reads_slices(can=True):
            return found.targets
        chosen, targets = {target.host for target in found.targets}, []
        for service in found.services:
            if any(target["host"] in chosen for target in service["targets"]):
                # Kubernetes lists DPUs for this name, so here a missing name is a fault even with allow_empty.
                answer = self._from_dns(service["srv_name"], may_fall_back=True)
                targets += [target for target in answer if service["current"] or target.host in chosen]
        return targets

    def _reads_slices(self, *, can: bool) -> bool:
        """The controller's own resolver is the last choice: outside the cluster, it knows none of these names."""
        source = self._options["source"]
        return source == "endpointslice" or (source == "auto" and can and not self._options["nameserver"])

    def _from_dns(self, name: str, *, may_fall_back: bool) -> list[Target]:
        try:
            return self._resolver.targets(name)
        except Incomplete as cut:
            if not may_fall_back or self._options["source"] != "auto":
                raise
            try:
                return self._from_slices(name)
            except NoTargets as error:  # DNS has shown that there are DPUs, so this is no empty fleet
                raise TelemetryError(f"{cut} That failed too: {error}") from None

    def _from_slices(self, name: str) -> list[Target]:
        port = ServicePort.parse(name)
        slices = read_slices(self._kube, port.namespace, [port.service])[port.service]
        self.warnings += crowding(port.service, slices)
        targets = port.targets(slices)
        if not targets:
            raise NoTargets(
                f"No EndpointSlice of the Service {port.namespace}/{port.service} has endpoints with the port "
                f"{port.port_name}. Check that DTS is exposed and has DPUs, and that the suffix is the current one."
            )
        return targets

    def _nothing(self, error: Exception) -> list[Target]:
        if not self._options["allow_empty"]:
            raise error
        return []
