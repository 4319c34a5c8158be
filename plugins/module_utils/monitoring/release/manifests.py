"""What the chart renders, tried against the API server before anything is written."""

from __future__ import annotations

import contextlib
from typing import Any

from ...errors import InvalidInput, TelemetryError, listing, require_library
from ...kube.client import Conflict, Forbidden, Json, KindMissing, Kube, NotFound, Resource, dig, name_of
from ..existing import is_operator
from ..objects import DEPLOYMENTS, INSTANCE, Stack, labels_of

IMPORT_ERROR: ImportError | None = None
try:
    import yaml
except ImportError as error:
    IMPORT_ERROR = error

_CLUSTER_WIDE = ("ClusterRole", "ClusterRoleBinding", "PodSecurityPolicy", "Namespace")


def parse(text: str) -> list[Json]:
    require_library("PyYAML", IMPORT_ERROR)
    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("value", "timestamp"):  # a bare = and a date are text to Kubernetes
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", loader.construct_yaml_str)
    return [document for document in yaml.load_all(text, loader) if document]


def of_kind(objects: list[Json], kind: str) -> list[Json]:
    return [obj for obj in objects if obj.get("kind") == kind]


def is_test(obj: Json) -> bool:
    events = (dig(obj, "metadata", "annotations", "helm.sh/hook") or "").split(",")
    return any(event.strip() in ("test", "test-success") for event in events)


def has_operator(objects: list[Json]) -> bool:
    return any(map(is_operator, of_kind(objects, "Deployment")))


def check(kube: Kube, stack: Stack, objects: list[Json]) -> None:
    if not of_kind(objects, "Prometheus"):
        raise InvalidInput("The chart renders no Prometheus. Use kube-prometheus-stack, with prometheus.enabled true.")
    if has_operator(objects):
        _refuse_second_operator(kube, stack)


def _refuse_second_operator(kube: Kube, stack: Stack) -> None:
    operators = [deployment for deployment in kube.list(DEPLOYMENTS, None) if is_operator(deployment)]
    homes = [(operator["metadata"]["namespace"], labels_of(operator).get(INSTANCE)) for operator in operators]
    if operators and (stack.namespace, stack.release) not in homes:
        names = listing([f"{operator['metadata']['namespace']}/{name_of(operator)}" for operator in operators])
        raise InvalidInput(
            f"The cluster already has a Prometheus Operator (Deployment {names}), and a second one would fight it. "
            f"If that one watches namespace {stack.namespace}, set prometheusOperator.enabled to false in the values. "
            "Nothing has been changed."
        )


def rehearse(kube: Kube, stack: Stack, obj: Json) -> None:
    """A dry run, which finds missing rights, invalid values and taken node ports."""
    kind = obj["kind"]
    resource = Resource(obj["apiVersion"], _plural(kind))
    cluster_wide = kind in _CLUSTER_WIDE or kind.endswith("WebhookConfiguration")
    namespace = None if cluster_wide else obj["metadata"].get("namespace") or stack.namespace
    try:
        kube.create(resource, namespace, obj, dry_run=True)
    except (Conflict, KindMissing):
        return  # it exists, or its CRD comes first
    except NotFound:
        if namespace:  # not made yet, so borrow one that every cluster has
            borrowed = {**obj, "metadata": {**obj["metadata"], "namespace": "default"}}
            with contextlib.suppress(Conflict, Forbidden, NotFound):
                kube.create(resource, "default", borrowed, dry_run=True)
    except TelemetryError as error:
        in_its_own_way = "already allocated" in str(error) or "exceeded quota" in str(error)
        if not (in_its_own_way and kube.get(resource, namespace, name_of(obj))):
            raise


def _plural(kind: str) -> str:
    name = kind.lower()
    if name == "endpoints":
        return name
    if name.endswith("cy"):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith("s") else "s")
