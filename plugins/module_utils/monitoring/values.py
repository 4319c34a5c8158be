"""The chart's values: our defaults, and the user's over them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import InvalidInput
from ..kube import Json, dig
from . import receivers, remote_write
from .credentials import require_plain_url
from .objects import Stack
from .stored_data import alerting_secret_name, grafana_secret_name, remote_write_secret_name

CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
CONTROL_PLANE_TAINTS = [
    {"key": f"node-role.kubernetes.io/{role}", "operator": "Exists", "effect": "NoSchedule"}
    for role in ("control-plane", "master")
]
_SERVERS = ("prometheus", "grafana", "alertmanager")
_DURATION = "".join(f"([0-9]+{unit})?" for unit in "ywdhms")
_REGISTRY = r"([A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9a-fA-F:]+\])(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*/?"


@dataclass(frozen=True)
class Settings:
    storage_class: str = "local-path"
    storage_size: str = "10Gi"
    node_selector: Mapping[str, Any] = field(default_factory=lambda: CONTROL_PLANE)
    tolerations: list[Json] = field(default_factory=lambda: CONTROL_PLANE_TAINTS)
    service_type: str = "NodePort"
    node_exporter: bool = False
    kube_state_metrics: bool = False
    retention: str = "10d"
    image_registry: str = ""
    image_pull_secrets: list[str] = field(default_factory=list)
    alert_receivers: list[Json] = field(default_factory=list, repr=False)
    shards: int = 1
    global_query_url: str = ""
    remote_write: list[Json] = field(default_factory=list, repr=False)

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Settings:
        return cls(**{f.name: params[f.name] for f in fields(cls) if params.get(f.name) is not None})

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[1-9][0-9]*(\.[0-9]+)?[MGTP]i?", self.storage_size):
            raise InvalidInput(f"storage_size is {self.storage_size!r}. Give a size with its unit, such as 10Gi.")
        if not (re.fullmatch(_DURATION, self.retention) and re.search("[1-9]", self.retention)):
            raise InvalidInput(f"retention is {self.retention!r}. Give a time with its unit, such as 10d or 36h.")
        if self.image_registry and not re.fullmatch(_REGISTRY, self.image_registry):
            raise InvalidInput("image_registry is not of the form host[:port][/path]. Give it without scheme or login.")
        if self.shards < 1:
            raise InvalidInput(f"shards is {self.shards}. Give 1 or more.")
        if self.global_query_url:
            require_plain_url("global_query_url", self.global_query_url)
        remote_write.validate(self.remote_write)


OPTIONS: dict[str, dict[str, Any]] = {
    "storage_class": {"type": "str", "default": Settings.storage_class},
    "storage_size": {"type": "str", "default": Settings.storage_size},
    "retention": {"type": "str", "default": Settings.retention},
    "node_selector": {"type": "dict"},
    "tolerations": {"type": "list", "elements": "dict"},
    "service_type": {"type": "str", "choices": ["ClusterIP", "NodePort", "LoadBalancer"], "default": "NodePort"},
    "node_exporter": {"type": "bool", "default": False},
    "kube_state_metrics": {"type": "bool", "default": False},
    "image_registry": {"type": "str"},
    "image_pull_secrets": {"type": "list", "elements": "str", "default": [], "no_log": False},
    "grafana_password": {"type": "str", "no_log": True},
    "grafana_password_version": {"type": "str", "no_log": False},
    "alert_receivers": {"type": "list", "elements": "dict", "default": [], "options": receivers.SUBOPTIONS},
    "shards": {"type": "int", "default": 1},
    "global_query_url": {"type": "str"},
    "remote_write": {"type": "list", "elements": "dict", "default": [], "options": remote_write.SUBOPTIONS},
    "values": {"type": "dict", "default": {}, "no_log": True},
}


def chart_values(settings: Settings, overrides: Json, stack: Stack) -> Json:
    ours = _defaults(settings)
    if not dig(overrides, "grafana", "adminPassword"):  # the chart would ignore it beside a Secret
        ours["grafana"]["admin"] = {"existingSecret": grafana_secret_name(stack)}
    prometheus = ours["prometheus"]["prometheusSpec"]
    prometheus["retention"] = settings.retention
    if settings.shards > 1:
        prometheus["shards"] = settings.shards
    if settings.remote_write:  # unlike remoteWrite, this list is not run as a template
        entries = remote_write.entries(settings.remote_write, remote_write_secret_name(stack))
        prometheus["additionalRemoteWrite"] = entries
    if settings.global_query_url:
        ours["grafana"]["sidecar"] = {"datasources": {"url": settings.global_query_url}}
    if settings.image_registry:
        ours["global"] = {"imageRegistry": settings.image_registry.rstrip("/")}
    if settings.image_pull_secrets:
        ours.setdefault("global", {})["imagePullSecrets"] = [{"name": name} for name in settings.image_pull_secrets]
    if settings.alert_receivers:
        _refuse_other_alerting(overrides)
        ours["alertmanager"]["alertmanagerSpec"].update(
            useExistingSecret=True, configSecret=alerting_secret_name(stack)
        )
    merged = merge(ours, overrides)
    require_global_query(dig(merged, "prometheus", "prometheusSpec", "shards"), settings)
    return merged


def require_global_query(shards: Any, settings: Settings) -> None:
    if isinstance(shards, (int, float)) and shards > 1 and not settings.global_query_url:
        raise InvalidInput(
            f"Prometheus would have {shards} shards. Each sees only its own targets, so dashboards and alerts would "
            "be wrong. Set global_query_url to an endpoint that sees all shards and evaluates the rules, such as "
            "Thanos or Mimir, or keep one shard. Nothing has been changed."
        )


def _refuse_other_alerting(overrides: Json) -> None:
    theirs = overrides.get("alertmanager")
    found = [key for key in ("config", "stringConfig") if dig(theirs, key)]
    found += [key for key in ("configSecret", "alertmanagerConfiguration") if dig(theirs, "alertmanagerSpec", key)]
    if dig(theirs, "enabled") is False:
        found.append("enabled")
    if found:
        raise InvalidInput(f"alert_receivers conflicts with Alertmanager's {found[0]} in the values. Keep one of them.")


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
