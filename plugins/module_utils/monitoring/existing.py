"""Which Prometheus a task means: that of our own release, or one that is already there."""

from __future__ import annotations

from ..errors import InvalidInput, listing
from ..kube.client import MANAGED_BY, Forbidden, Json, Kube, dig
from .objects import (
    DEPLOYMENTS,
    PROMETHEUSES,
    Stack,
    StackMissing,
    find_prometheus,
    is_served,
    labels_of,
    place_of,
    require_prometheus,
    revision_secrets,
)

OPENSHIFT_PLATFORM = "openshift-monitoring/k8s"


class NothingToAttach(StackMissing):
    """Installing our stack is not the way out."""


def to_attach(kube: Kube, stack: Stack, *, adopt: bool = False) -> Json | None:
    """The existing Prometheus object to use, or None when the release is ours to install or to keep.

    With `adopt`, a release of this name in this namespace counts as ours whoever installed it.
    """
    if stack.prometheus:
        return _named(kube, stack.prometheus)
    if stack.mode == "install":
        return None
    served = is_served(kube, PROMETHEUSES)  # no operator works without this kind
    if stack.mode == "auto" and (not served or _has_release(kube, stack, adopt=adopt)):
        return None
    found = (_in_release(kube, stack) or choose(_all_prometheuses(kube))) if served else None
    if found is None and served:
        _refuse_idle_operator(kube)
    if found is None and stack.mode == "attach":
        raise NothingToAttach("mode is attach, but the cluster has no Prometheus object. Set mode to auto to install.")
    return found


def locate(kube: Kube, stack: Stack) -> Json:
    """The Prometheus object that `to_attach` leads to. Finding our own takes one request, and no right to Secrets."""
    own = None if stack.prometheus else _in_release(kube, stack)
    try:
        return own or to_attach(kube, stack) or require_prometheus(kube, stack)
    except Forbidden as error:
        if stack.prometheus or stack.mode != "auto" or not _may_look(kube, stack):
            raise
        # A user with rights in that namespace alone is probably waiting for another run to install the release.
        raise NothingToAttach(f"The cluster has no Prometheus object of {stack}. {error}") from None


def is_elsewhere(kube: Kube, stack: Stack) -> bool:
    """Whether the cluster's Prometheus belongs to something other than this release."""
    return _in_release(kube, stack) is None and is_served(kube, PROMETHEUSES) and bool(_all_prometheuses(kube))


def choose(prometheuses: list[Json]) -> Json | None:
    """OpenShift's platform Prometheus is reserved for the platform."""
    usable = [found for found in prometheuses if place_of(found) != OPENSHIFT_PLATFORM]
    if len(usable) > 1:
        raise InvalidInput(
            f"The cluster has several Prometheus objects: {listing(sorted(map(place_of, usable)))}. "
            "Name the one to use in prometheus (monitoring_prometheus)."
        )
    if prometheuses and not usable:
        raise InvalidInput(
            "This OpenShift cluster monitors only its platform. Set enableUserWorkload: true in config.yaml of "
            "ConfigMap openshift-monitoring/cluster-monitoring-config, and run again."
        )
    return usable[0] if usable else None


def is_operator(deployment: Json) -> bool:
    """Distributions label it differently, and mirrors rename its image, so any one sign counts."""
    labels = labels_of(deployment)
    containers = dig(deployment, "spec", "template", "spec", "containers") or []
    names = [c.get("image", "").rpartition("/")[2].partition("@")[0].partition(":")[0] for c in containers]
    names += [labels.get(f"app.kubernetes.io/{key}", "") for key in ("name", "component")]
    return any(name.endswith("prometheus-operator") for name in names) or any(
        str(word).startswith("--prometheus-config-reloader") for c in containers for word in c.get("args") or []
    )


def _named(kube: Kube, place: str) -> Json:
    namespace, name = place.split("/")
    found = kube.get(PROMETHEUSES, namespace, name) if is_served(kube, PROMETHEUSES) else None
    if found is None:
        raise InvalidInput(
            f"The cluster has no Prometheus object {place}. "
            "Set prometheus to one that `kubectl get prometheuses --all-namespaces` lists."
        )
    return found


def _in_release(kube: Kube, stack: Stack) -> Json | None:
    try:
        return find_prometheus(kube, stack)
    except Forbidden:  # a user who attaches has no rights in a namespace that was never made
        return None


def _may_look(kube: Kube, stack: Stack) -> bool:
    try:
        find_prometheus(kube, stack)
    except Forbidden:
        return False
    return True


def _has_release(kube: Kube, stack: Stack, *, adopt: bool) -> bool:
    try:
        revisions = revision_secrets(kube, stack)
    except Forbidden:  # this user cannot have installed it
        return False
    return any(adopt or MANAGED_BY.items() <= labels_of(revision).items() for revision in revisions)


def _all_prometheuses(kube: Kube) -> list[Json]:
    try:
        return kube.list(PROMETHEUSES, None)
    except Forbidden as error:
        raise _cannot_tell(error) from None


def _refuse_idle_operator(kube: Kube) -> None:
    try:
        operators = sorted(map(place_of, filter(is_operator, kube.list(DEPLOYMENTS, None))))
    except Forbidden as error:
        raise _cannot_tell(error) from None
    if operators:
        raise NothingToAttach(
            f"The cluster has a Prometheus Operator ({listing(operators)}) but no Prometheus object to attach to, and "
            "a second operator would compete with it. Create a Prometheus object, or let that operator run ours: "
            "set mode to install and the value prometheusOperator.enabled to false."
        )


def _cannot_tell(error: Forbidden) -> Forbidden:
    return Forbidden(
        f"Cannot tell whether the cluster already has a monitoring stack. {error} "
        "Or name the existing one in prometheus, or set mode to install if there is none."
    )
