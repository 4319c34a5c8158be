"""A stack's place in a cluster, and the Kubernetes objects by which it is found."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidInput, NotYet, Unreachable, listing
from ..http import BUSY
from ..kube.client import MANAGED_BY, SERVICES, SLICES, Json, KindMissing, Kube, Resource, dig, name_of, refusal
from ..waiting import wait_for

CRDS = Resource("apiextensions.k8s.io/v1", "customresourcedefinitions")
NAMESPACES = Resource("v1", "namespaces")
DEPLOYMENTS = Resource("apps/v1", "deployments")
STATEFUL_SETS = Resource("apps/v1", "statefulsets")
SECRETS = Resource("v1", "secrets")
PROMETHEUSES = Resource("monitoring.coreos.com/v1", "prometheuses")
SCRAPE_CONFIGS = Resource("monitoring.coreos.com/v1alpha1", "scrapeconfigs")
SERVICE_MONITORS = Resource("monitoring.coreos.com/v1", "servicemonitors")
RULES = Resource("monitoring.coreos.com/v1", "prometheusrules")
CONFIG_MAPS = Resource("v1", "configmaps")
ENDPOINTS = Resource("v1", "endpoints")
ROLES = Resource("rbac.authorization.k8s.io/v1", "roles")
ROLE_BINDINGS = Resource("rbac.authorization.k8s.io/v1", "rolebindings")

# What we may add to a stack.
KINDS = {
    SCRAPE_CONFIGS: "ScrapeConfig",
    SERVICE_MONITORS: "ServiceMonitor",
    RULES: "PrometheusRule",
    CONFIG_MAPS: "ConfigMap",
    ENDPOINTS: "Endpoints",
    SLICES: "EndpointSlice",
    SERVICES: "Service",
    ROLE_BINDINGS: "RoleBinding",
    ROLES: "Role",
}

INSTANCE = "app.kubernetes.io/instance"
CHART_NAME = "kube-prometheus-stack"
STACK_OPTIONS: dict[str, dict[str, Any]] = {
    "namespace": {"type": "str", "default": CHART_NAME},
    "release": {"type": "str", "default": CHART_NAME},
    "mode": {"type": "str", "choices": ["auto", "install", "attach"], "default": "auto"},
    "prometheus": {"type": "str"},
}


class StackMissing(NotYet):
    """Another run may be installing it."""


@dataclass(frozen=True)
class Stack:
    namespace: str
    release: str
    mode: str = "auto"
    prometheus: str | None = None  # namespace/name of the existing one to use

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Stack:
        return cls(**{name: options[name] for name in STACK_OPTIONS})

    def __post_init__(self) -> None:
        for option, name, limit in (("namespace", self.namespace, 63), ("release", self.release, 53)):
            if len(name) > limit or not re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", name):
                raise InvalidInput(f"{option} is {name!r}. Use at most {limit} lower-case letters, digits and dashes.")
        if self.prometheus and not re.fullmatch(r"[a-z0-9][-a-z0-9]*/[a-z0-9][-a-z0-9.]*", self.prometheus):
            raise InvalidInput(f"prometheus is {self.prometheus!r}. Give a Prometheus object as namespace/name.")
        if self.prometheus and self.mode == "install":
            raise InvalidInput("prometheus names an existing stack, but mode is install. Leave one of them out.")

    def __str__(self) -> str:
        return f"release {self.release} in namespace {self.namespace}"

    @property
    def labels(self) -> dict[str, str]:
        """They mark what we add beside the release."""
        return {**MANAGED_BY, INSTANCE: self.release}

    def owns(self, obj: Json) -> bool:
        return self.labels.items() <= labels_of(obj).items()

    def made(self, obj: Json) -> bool:
        """Whether the object is part of the Helm release."""
        return namespace_of(obj) == self.namespace and labels_of(obj).get(INSTANCE) == self.release


def object_names(option: str, names: Iterable[str]) -> dict[str, str]:
    """Users' names by the form in which they can end an object's name."""
    found: dict[str, str] = {}
    for name in names:
        short = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        if not 0 < len(short) <= 80:
            raise InvalidInput(f"{option} has the name {name!r}. Use 1 to 80 letters, digits and dashes.")
        if short in found:
            raise InvalidInput(f"{option} has {found[short]!r} and {name!r}, which name one object. Rename one.")
        found[short] = name
    return found


def namespace_of(obj: Json) -> str:
    return obj["metadata"]["namespace"]


def place_of(obj: Json) -> str:
    return f"{namespace_of(obj)}/{name_of(obj)}"


def reference_to(obj: Json) -> dict[str, str]:
    return {"namespace": namespace_of(obj), "name": name_of(obj)}


def labels_of(obj: Json) -> dict[str, str]:
    return dig(obj, "metadata", "labels") or {}


def conditions_of(obj: Json | None) -> dict[str, Json]:
    return {condition["type"]: condition for condition in dig(obj, "status", "conditions") or []}


def list_if_served(kube: Kube, resource: Resource, namespace: str | None, labels: str = "") -> list[Json]:
    try:
        return kube.list(resource, namespace, labels)
    except KindMissing:
        return []


def is_served(kube: Kube, resource: Resource) -> bool:
    """Any user may ask this, whereas listing a kind that does not exist is forbidden to most."""

    def ask() -> bool:
        reply = kube.send("GET", resource.path().rpartition("/")[0])
        if reply.status in (*BUSY, 500):
            raise Unreachable(f"{kube.source} is not serving requests (HTTP {reply.status}).")
        if reply.status == 404:
            return False
        if not reply.ok:
            raise refusal(reply, "discover", str(resource), None, None)
        return any(entry["name"] == resource.plural for entry in reply.json().get("resources") or [])

    return wait_for(ask, timeout=kube.timeout, what="the API server", remedy="Check that the cluster is up.")


def revision_secrets(kube: Kube, stack: Stack) -> list[Json]:
    """Helm keeps each revision of the release in one, and puts the revision's labels on it."""
    return kube.list(SECRETS, stack.namespace, f"owner=helm,name={stack.release}")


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
