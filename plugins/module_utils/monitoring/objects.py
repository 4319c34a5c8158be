"""A stack's place in a cluster, and the Kubernetes objects by which it is found."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidInput, NotYet, listing
from ..kube import MANAGED_BY, Json, KindMissing, Kube, Resource, dig

CRDS = Resource("apiextensions.k8s.io/v1", "customresourcedefinitions")
NAMESPACES = Resource("v1", "namespaces")
SECRETS = Resource("v1", "secrets")
PROMETHEUSES = Resource("monitoring.coreos.com/v1", "prometheuses")
SCRAPE_CONFIGS = Resource("monitoring.coreos.com/v1alpha1", "scrapeconfigs")

INSTANCE = "app.kubernetes.io/instance"
CHART_NAME = "kube-prometheus-stack"
STACK_OPTIONS: dict[str, dict[str, Any]] = {
    "namespace": {"type": "str", "default": CHART_NAME},
    "release": {"type": "str", "default": CHART_NAME},
}


class StackMissing(NotYet):
    """Another run may be installing it."""


@dataclass(frozen=True)
class Stack:
    namespace: str
    release: str

    def __post_init__(self) -> None:
        for option, name, limit in (("namespace", self.namespace, 63), ("release", self.release, 53)):
            if len(name) > limit or not re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", name):
                raise InvalidInput(f"{option} is {name!r}. Use at most {limit} lower-case letters, digits and dashes.")

    def __str__(self) -> str:
        return f"release {self.release} in namespace {self.namespace}"

    @property
    def labels(self) -> dict[str, str]:
        """They mark what we add beside the release."""
        return {**MANAGED_BY, INSTANCE: self.release}

    def owns(self, obj: Json) -> bool:
        return self.labels.items() <= labels_of(obj).items()


def name_of(obj: Json) -> str:
    return obj["metadata"]["name"]


def labels_of(obj: Json) -> dict[str, str]:
    return dig(obj, "metadata", "labels") or {}


def conditions_of(obj: Json | None) -> dict[str, Json]:
    return {condition["type"]: condition for condition in dig(obj, "status", "conditions") or []}


def list_if_served(kube: Kube, resource: Resource, namespace: str | None, labels: str = "") -> list[Json]:
    try:
        return kube.list(resource, namespace, labels)
    except KindMissing:
        return []


def find_prometheus(kube: Kube, stack: Stack) -> Json | None:
    found = list_if_served(kube, PROMETHEUSES, stack.namespace, f"{INSTANCE}={stack.release}")
    if len(found) > 1:
        names = listing([name_of(prometheus) for prometheus in found])
        raise InvalidInput(f"The {stack} has several Prometheus objects ({names}). Keep one in this release.")
    return found[0] if found else None


def require_prometheus(kube: Kube, stack: Stack) -> Json:
    prometheus = find_prometheus(kube, stack)
    if prometheus is None:
        raise StackMissing(
            f"The cluster has no Prometheus object of {stack}. "
            "Install the stack (playbook dpu_monitoring), or correct namespace and release."
        )
    return prometheus
