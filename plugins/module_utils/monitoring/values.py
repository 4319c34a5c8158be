"""The chart's values: our defaults, and the user's over them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import InvalidInput
from ..kube import Json, dig

CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
CONTROL_PLANE_TAINTS = [
    {"key": f"node-role.kubernetes.io/{role}", "operator": "Exists", "effect": "NoSchedule"}
    for role in ("control-plane", "master")
]
_SERVERS = ("prometheus", "grafana", "alertmanager")


@dataclass(frozen=True)
class Settings:
    storage_class: str = "local-path"
    storage_size: str = "10Gi"
    node_selector: Mapping[str, Any] = field(default_factory=lambda: CONTROL_PLANE)
    tolerations: list[Json] = field(default_factory=lambda: CONTROL_PLANE_TAINTS)
    service_type: str = "NodePort"
    node_exporter: bool = False
    kube_state_metrics: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[1-9][0-9]*(\.[0-9]+)?[MGTP]i?", self.storage_size):
            raise InvalidInput(f"storage_size is {self.storage_size!r}. Give a size with its unit, such as 10Gi.")


def chart_values(settings: Settings, overrides: Json, grafana_secret: str) -> Json:
    ours = _defaults(settings)
    if not dig(overrides, "grafana", "adminPassword"):  # the chart would ignore it beside a Secret
        ours["grafana"]["admin"] = {"existingSecret": grafana_secret}
    return merge(ours, overrides)


def merge(base: Any, over: Any) -> Any:
    """As Helm merges values files: mappings key by key, anything else whole. A null stays, for Helm to act on."""
    if isinstance(base, dict) and isinstance(over, dict):
        return {**base, **{key: merge(base.get(key), value) for key, value in over.items()}}
    return over


def same(left: Any, right: Any) -> bool:
    """Equality as Helm stores values: every number is a float, and true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if type(left) in (int, float) and type(right) in (int, float):
        return float(left) == float(right)
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def _defaults(settings: Settings) -> Json:
    node_selector = {key: _label_value(value) for key, value in settings.node_selector.items()}
    placement = {"nodeSelector": node_selector, "tolerations": settings.tolerations}
    service = {"type": settings.service_type}
    # An empty storageClassName would mean "no class", not "the cluster's default".
    storage_class = {"storageClassName": settings.storage_class} if settings.storage_class else {}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": settings.storage_size}}}
    storage = {"volumeClaimTemplate": {"spec": {**storage_class, **claim}}}
    # The chart writes its own podAntiAffinity after `affinity`, under the same key, which would cancel ours.
    operated = {**placement, "podAntiAffinity": ""}
    return {
        "prometheus": {
            "service": service,
            "prometheusSpec": {**operated, "affinity": _apart("prometheus"), "storageSpec": storage},
        },
        "alertmanager": {
            "service": service,
            "alertmanagerSpec": {**operated, "affinity": _apart("alertmanager"), "storage": storage},
        },
        "grafana": {
            **placement,
            "affinity": _apart("grafana"),
            "service": service,
            "useStatefulSet": True,
            "persistence": {
                **storage_class,
                "enabled": True,
                "size": settings.storage_size,
                # Without the StatefulSet the claim is Helm's own, and would go with the release.
                "annotations": {"helm.sh/resource-policy": "keep"},
            },
        },
        "prometheusOperator": {**placement, "admissionWebhooks": {"patch": placement}},
        "nodeExporter": {"enabled": settings.node_exporter},
        "kubeStateMetrics": {"enabled": settings.kube_state_metrics},
    }


def _label_value(value: Any) -> str:
    """YAML turns an unquoted true, a number or nothing into what is no label."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _apart(server: str) -> Json:
    """Prefer a node that runs neither of the other two servers."""
    others = {"key": "app.kubernetes.io/name", "operator": "In", "values": [s for s in _SERVERS if s != server]}
    term = {"labelSelector": {"matchExpressions": [others]}, "topologyKey": "kubernetes.io/hostname"}
    preferred = [{"weight": 100, "podAffinityTerm": term}]
    return {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}
