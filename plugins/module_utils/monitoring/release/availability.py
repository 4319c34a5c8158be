"""Whether the operator reports the release's Prometheus as serving."""

from __future__ import annotations

from ...errors import NotYet
from ...kube.client import Json, Kube, name_of
from ...waiting import wait_for
from ..objects import Stack, conditions_of, require_prometheus


def require_available(prometheus: Json) -> None:
    conditions = conditions_of(prometheus)
    subject = f"Prometheus {name_of(prometheus)}"
    if conditions.get("Available", {}).get("observedGeneration") != prometheus["metadata"]["generation"]:
        raise NotYet(f"The operator has not reported on the current generation of {subject}.")
    for kind in ("Reconciled", "Available"):
        condition = conditions.get(kind)
        if condition and condition["status"] != "True":
            why = " ".join(filter(None, (condition.get("reason"), condition.get("message"))))
            raise NotYet(f"{subject} has {kind}={condition['status']} ({why or 'no reason given'}).")


def wait_until_available(kube: Kube, stack: Stack, timeout: float) -> None:
    wait_for(
        lambda: require_available(require_prometheus(kube, stack)),
        timeout=timeout,
        what="Prometheus to be available",
        remedy=f"See `kubectl --namespace {stack.namespace} get pods,pvc`, and check storage_class, "
        "node_selector and the images. If it is only slow, raise wait_timeout.",
    )
