"""Says which setting to change where an exporter runs with the metrics that we read turned off."""

from __future__ import annotations

import posixpath
import re

from ...errors import listing
from ...kube.client import Forbidden, Json, Kube, dig
from ..objects import CONFIG_MAPS, namespace_of
from ..yaml_text import load_yaml
from .exporters import DCGM, SPIDERPOOL, Installation, pod_labels, pod_of

FIELD_LIST = "roles/monitoring/files/dcgm-metrics.csv"
# What our alerts read and NVIDIA's own lists leave out.
EXTRA_DCGM_FIELDS = ("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", "DCGM_FI_DEV_ROW_REMAP_PENDING", "DCGM_FI_DEV_THERMAL_VIOLATION")

_CLOCK_EVENTS, _CLOCK_EVENTS_SINCE = "DCGM_EXP_CLOCK_EVENTS_COUNT", (3, 3, 5)
_CLOCK_MASKS = {"DCGM_FI_DEV_CLOCK_THROTTLE_REASONS", "DCGM_FI_DEV_CLOCKS_EVENT_REASONS"}
_TELL_OF_HEAT = {_CLOCK_EVENTS, "DCGM_FI_DEV_GPU_THERMAL_THROTTLE_SECONDS_TOTAL"}
_IMAGE_LISTS = ("/etc/dcgm-exporter/default-counters.csv", "/etc/dcgm-exporter/dcp-metrics-included.csv")
_SPIDERPOOL_VALUES = {
    "SPIDERPOOL_ENABLED_METRIC": "spiderpoolAgent.prometheus.enabled",
    "SPIDERPOOL_ENABLED_RDMA_METRIC": "spiderpoolAgent.prometheus.enabledRdmaMetric",
}


def advice(kube: Kube, installation: Installation) -> str:
    """Empty when the metrics are on, or when the settings do not show."""
    for daemon_set in installation.daemon_sets:
        if installation.exporter is DCGM:
            text = _dcgm(kube, daemon_set)
        elif installation.exporter is SPIDERPOOL:
            text = _spiderpool(daemon_set, has_service=bool(installation.services))
        else:
            text = _node_exporter(daemon_set)
        if text:
            return f"{installation} {text}"
    return ""


def _spiderpool(daemon_set: Json, *, has_service: bool) -> str:
    env = _env(daemon_set)
    off = [value for name, value in _SPIDERPOOL_VALUES.items() if env.get(name, "false").lower() == "false"]
    if not off:
        return ""
    lacks = "serves no RDMA metrics" if has_service else "serves no RDMA metrics and has no Service for them"
    return f"{lacks}. In Spiderpool's Helm values, set {' and '.join(f'{value}=true' for value in off)}."


def _node_exporter(daemon_set: Json) -> str:
    words = _words(daemon_set)
    if "--no-collector.infiniband" in words:
        return "has its InfiniBand collector off. Take --no-collector.infiniband out of its arguments."
    if "--collector.disable-defaults" in words and "--collector.infiniband" not in words:
        return "has its InfiniBand collector off. Add --collector.infiniband to its arguments (extraArgs in its chart)."
    return ""


def _dcgm(kube: Kube, daemon_set: Json) -> str:
    try:
        text = _field_list(kube, daemon_set)
    except Forbidden:
        return ""
    if text is None:
        return ""
    fields = {line.partition(",")[0].strip() for line in text.splitlines()}
    if fields & _TELL_OF_HEAT:
        fields.add("DCGM_FI_DEV_THERMAL_VIOLATION")
    lacking = [name for name in EXTRA_DCGM_FIELDS if name not in fields]
    has_events = _release(daemon_set) >= _CLOCK_EVENTS_SINCE
    if masks := sorted(fields & _CLOCK_MASKS):
        fault = f"collects {listing(masks)}, at which dcgm-exporter 4.9 and some earlier releases do not start"
    elif lacking or (has_events and _CLOCK_EVENTS not in fields):
        fault = f"does not collect {listing(lacking or [_CLOCK_EVENTS])}, so alerts on that stay silent"
    else:
        return ""
    if pod_labels(daemon_set).get("app") in DCGM.marks["app"]:
        how = "under the key dcgm-metrics.csv of a ConfigMap, named in the GPU Operator's dcgmExporter.config.name"
    else:
        how = "in its chart's value customMetrics"
    events = f", with its line {_CLOCK_EVENTS} turned on," if has_events else ""
    return f"{fault}. Put the collection's {FIELD_LIST}{events} {how}."


def _release(daemon_set: Json) -> tuple[int, ...]:
    """DCGM's version, with which the image's tag starts, or nothing."""
    images = " ".join(container.get("image", "") for container in pod_of(daemon_set)["containers"])
    found = re.search(r"dcgm-exporter:(\d+)\.(\d+)\.(\d+)-", images)
    return tuple(map(int, found.groups())) if found else ()


def _field_list(kube: Kube, daemon_set: Json) -> str | None:
    """Empty for a list of NVIDIA's image, and None for one that cannot be read."""
    source = _option(daemon_set, ("-m", "--configmap-data"), "DCGM_EXPORTER_CONFIGMAP_DATA", "")
    namespace, _, name = source.partition(":")
    if namespace and name:
        return dig(kube.get(CONFIG_MAPS, namespace, name), "data", "metrics")
    path = _option(daemon_set, ("-f", "--collectors"), "DCGM_EXPORTER_COLLECTORS", "")
    config = _option(daemon_set, ("--config-file",), "DCGM_EXPORTER_CONFIG_FILE", "")
    if config and not path:
        try:
            metrics = load_yaml(_file(kube, daemon_set, config) or "")["metrics"]
            metrics = metrics[0] if isinstance(metrics, list) else metrics
            if metrics.get("fields"):
                return "\n".join(field["name"] for field in metrics["fields"])
            path = str(metrics.get("file") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            return None
    return _file(kube, daemon_set, path or _IMAGE_LISTS[0])


def _file(kube: Kube, daemon_set: Json, path: str) -> str | None:
    pod = pod_of(daemon_set)
    volumes = {volume["name"]: volume for volume in pod.get("volumes") or []}
    for mount in (mount for container in pod["containers"] for mount in container.get("volumeMounts") or []):
        if mount["mountPath"].rstrip("/") in (path, posixpath.dirname(path)):
            config = dig(volumes, mount["name"], "configMap")
            if not config:
                return None
            file = mount.get("subPath") or posixpath.basename(path)
            key = next((item["key"] for item in config.get("items") or [] if item["path"] == file), file)
            return dig(kube.get(CONFIG_MAPS, namespace_of(daemon_set), config["name"]), "data", key)
    return "" if path in _IMAGE_LISTS else None


def _option(daemon_set: Json, flags: tuple[str, ...], variable: str, default: str) -> str:
    words = [part for word in _words(daemon_set) for part in word.split("=", 1)]
    given = [value for flag, value in zip(words, words[1:]) if flag in flags]
    return given[-1] if given else _env(daemon_set).get(variable, default)


def _words(daemon_set: Json) -> list[str]:
    containers = pod_of(daemon_set)["containers"]
    return [word for c in containers for text in (*c.get("command", []), *c.get("args", [])) for word in text.split()]


def _env(daemon_set: Json) -> dict[str, str]:
    containers = pod_of(daemon_set)["containers"]
    return {entry["name"]: entry.get("value", "") for c in containers for entry in c.get("env") or []}
