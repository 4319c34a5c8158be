"""Finds DTS among DPF's objects, in a number of requests that does not depend on the fleet."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ..errors import InvalidInput, TelemetryError, listing
from ..kube.client import Json, KindMissing, Kube, Resource, dig, name_of
from .objects import (
    CHART,
    CONFIGURATIONS,
    DEPLOYMENTS,
    DPU_SERVICES,
    TEMPLATES,
    is_deleting,
    is_marked,
    is_paused,
    title,
)

OWNED_BY = "svc.dpu.nvidia.com/owned-by-dpudeployment"
SERVICE_KEY = "svc.dpu.nvidia.com/dpudeployment-service"
SUFFIX = "-[a-z0-9]{5}"


class NoDts(TelemetryError):
    """The cluster has no DPF, or DPF has no DTS."""


@dataclass
class Workload:
    """One service of one DPUDeployment, with its revisions, or one standalone DPUService."""

    deployment: str | None = None
    key: str | None = None
    owner: Json | None = None  # what holds configPorts: the DPUServiceConfiguration, or the standalone DPUService
    template: Json | None = None
    node_effect: Json | None = None  # what the DPUDeployment does to its hosts for a new revision
    revisions: list[Json] = field(default_factory=list)

    def __str__(self) -> str:
        if self.deployment is None:
            return f"DPUService {name_of(self.revisions[0])}"
        configuration = f" (configuration {name_of(self.owner)})" if self.owner else ""
        return f"service {self.key} of DPUDeployment {self.deployment}{configuration}"

    @property
    def current(self) -> list[Json]:
        """DPF pauses a revision when it makes the next. If all are paused, the youngest is still the one in use."""
        alive = [revision for revision in self.revisions if not is_deleting(revision)]
        alive.sort(key=_created)
        return [revision for revision in alive if not is_paused(revision)] or alive[-1:]

    @property
    def superseded(self) -> list[Json]:
        """The other revisions, youngest first. They serve the DPUs that a rollout has not reached."""
        return sorted((item for item in self.revisions if item not in self.current), key=_created, reverse=True)

    @property
    def is_dts(self) -> bool:
        """By its chart, or because it was once exposed by name."""
        charts = [dig(obj, "spec", "helmChart", "source", "chart") for obj in (self.template, *self.current)]
        return CHART in charts or is_marked(self.owner)

    @property
    def name_pattern(self) -> str:
        """An RE2 expression for the whole name of any revision, present or future."""
        names = sorted(map(name_of, self.revisions))
        patterns = [] if self.key is None else [_literal(self.key) + SUFFIX]
        patterns += [_literal(name) for name in names if not (patterns and re.fullmatch(patterns[0], name))]
        return patterns[0] if len(patterns) == 1 else f"(?:{'|'.join(patterns)})"


@dataclass
class Cluster:
    """What one namespace holds at one moment."""

    namespace: str
    workloads: list[Workload]
    configurations: list[Json]

    def find(self, name: str | None) -> list[Workload]:
        """Every DTS, or what `name` means: a service key, a configuration or a DPUService."""
        found = self._named(name) if name else [workload for workload in self.workloads if workload.is_dts]
        if not found:
            lack = f"No service key, configuration or DPUService is named {name!r}" if name else "There is no DTS"
            chart = "" if name else f": nothing uses the chart {CHART}"
            raise NoDts(
                f"{lack} in namespace {self.namespace}{chart}. Deploy DTS, correct namespace, or set name to the "
                f"service that is DTS. It has: {describe(self.workloads) or 'no services'}."
            )
        return found

    def _named(self, name: str) -> list[Workload]:
        """A key means that service in every deployment, unless the name is also that of an unrelated object."""
        by_key = [workload for workload in self.workloads if workload.key == name]
        by_object = [
            workload
            for workload in self.workloads
            if name in [name_of(obj) for obj in (workload.owner, *workload.revisions) if obj]
        ]
        if by_key and all(workload in by_key for workload in by_object):
            return by_key
        candidates = by_object + [workload for workload in by_key if workload not in by_object]
        if len({id(workload.owner) for workload in candidates}) > 1:
            raise ambiguous(f"The name {name!r} fits several services", candidates)
        return candidates

    @property
    def owners(self) -> dict[str, Json]:
        """Every object that can hold configPorts, used or not, by its title."""
        standalone = [workload.revisions[0] for workload in self.workloads if workload.deployment is None]
        return {title(obj): obj for obj in (*self.configurations, *standalone)}

    def users_of(self, owner: Json) -> list[Workload]:
        return [workload for workload in self.workloads if workload.owner is owner]


def describe(workloads: list[Workload]) -> str:
    return listing([str(workload) for workload in workloads])


def ambiguous(cause: str, candidates: list[Workload]) -> InvalidInput:
    return InvalidInput(f"{cause}: {describe(candidates)}. Set name to the configuration or DPUService that you mean.")


def read_cluster(kube: Kube, namespace: str) -> Cluster:
    def read(resource: Resource) -> list[Json]:
        try:
            return kube.list(resource, namespace)
        except KindMissing:
            if resource is not DPU_SERVICES:
                return []
            raise NoDts(
                f"{kube.source} has no DPF: the CRD {resource} is not installed. "
                "Use the kubeconfig and context of DPF's management cluster, or install DPF first."
            ) from None

    return relate(namespace, read(DPU_SERVICES), read(DEPLOYMENTS), read(CONFIGURATIONS), read(TEMPLATES))


def relate(
    namespace: str, services: list[Json], deployments: list[Json], configurations: list[Json], templates: list[Json]
) -> Cluster:
    configuration_named = {name_of(obj): obj for obj in configurations}
    template_named = {name_of(obj): obj for obj in templates}
    generated = {
        (name_of(deployment), key): Workload(
            name_of(deployment),
            key,
            configuration_named.get(dig(parts, "serviceConfiguration")),
            template_named.get(dig(parts, "serviceTemplate")),
            dig(deployment, "spec", "dpus", "nodeEffect"),
        )
        for deployment in deployments
        if not is_deleting(deployment)
        for key, parts in (dig(deployment, "spec", "services") or {}).items()
    }
    standalone = []
    for service in services:
        parent = _deployment_of(service)
        if parent is not None:
            key = _key_of(service, parent, [key for deployment, key in generated if deployment == parent])
            generated.setdefault((parent, key), Workload(parent, key)).revisions.append(service)
        elif not is_deleting(service):
            standalone.append(Workload(owner=service, revisions=[service]))
    return Cluster(namespace, [*generated.values(), *standalone], configurations)


def _deployment_of(service: Json) -> str | None:
    for reference in dig(service, "metadata", "ownerReferences") or []:
        if reference["kind"] == "DPUDeployment":
            return reference["name"]
    label = dig(service, "metadata", "labels", OWNED_BY)
    return label.rpartition("_")[2] if label else None


def _key_of(service: Json, deployment: str, keys: list[str]) -> str:
    """Only newer DPF labels the key. Otherwise the name is KEY-SUFFIX, or DEPLOYMENT-KEY if made by the oldest."""
    name = name_of(service)
    oldest_form = next((key for key in keys if name == f"{deployment}-{key}"), None)
    return dig(service, "metadata", "labels", SERVICE_KEY) or oldest_form or re.sub(SUFFIX + "$", "", name)


def _created(obj: Json) -> str:
    return obj["metadata"].get("creationTimestamp", "")


def _literal(name: str) -> str:
    """The dot is the only special character that an object's name can hold."""
    return name.replace(".", r"\.")
