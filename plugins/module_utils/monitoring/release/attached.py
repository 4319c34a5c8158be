"""What cannot be done for a Prometheus that something else installed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...errors import InvalidInput, TelemetryError, listing
from ...kube.client import Json, Kube, dig
from .. import existing
from ..objects import Stack, namespace_of, place_of
from ..values import settings

DPF_NAMESPACE = "dpf-operator-system"
# These promise a result. The others only say where pods of ours would run, and where their images come from.
_PROMISES = (
    *("alert_receivers", "retention", "remote_write", "shards", "storage_size", "service_type", "values"),
    *("prometheus_external_url", "alertmanager_external_url", "node_exporter", "kube_state_metrics"),
    *("grafana_password", "grafana_password_version"),
)


def validate(kube: Kube, stack: Stack, params: Mapping[str, Any]) -> None:
    """For a run that changes other things first. The task that installs will tell of a cluster that it cannot read."""
    settings.given(params)
    if not any(params[name] for name in _PROMISES):
        return
    try:
        kube.require_answer()
        prometheus = existing.to_attach(kube, stack, adopt=params["adopt"])
    except TelemetryError:
        return
    if prometheus:
        refuse_settings(prometheus, params)


def refuse_settings(prometheus: Json, params: Mapping[str, Any]) -> None:
    spec = prometheus.get("spec") or {}
    holds = {
        "retention": settings.seconds(params["retention"]) == settings.seconds(spec.get("retention")),
        "shards": params["shards"] == (spec.get("shards") or 1),
        "prometheus_external_url": params["prometheus_external_url"] == spec.get("externalUrl"),
    }
    asked = [name for name in _PROMISES if params[name] and str(params[name]).strip() and not holds.get(name)]
    if asked:
        names = listing([f"{name} (monitoring_{name})" for name in asked])
        refusal = (
            f"Prometheus {place_of(prometheus)} was installed by something else, so these cannot be applied: {names}. "
            "Unset them here, and set them where that stack is managed. Nothing has been changed."
        )
        raise InvalidInput(" ".join([refusal, *warnings(prometheus)]))


def warnings(prometheus: Json) -> list[str]:
    spec = prometheus.get("spec")
    if dig(spec, "alerting", "alertmanagers") or dig(spec, "additionalAlertManagerConfigs"):
        return []
    remedy = "Name one in its spec.alerting; in kube-prometheus-stack, set alertmanager.enabled to true."
    if namespace_of(prometheus) == DPF_NAMESPACE:
        remedy = (
            "DPF's own stack has it turned off. In DPF's deploy/helmfiles/values/kube-prometheus-stack.yaml, set "
            "alertmanager.enabled to true, put your receivers in alertmanager.config, and apply that helmfile again."
        )
    return [f"Prometheus {place_of(prometheus)} has no Alertmanager, so no alert reaches a person. {remedy}"]
