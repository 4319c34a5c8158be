"""Prometheus's memory and first volume, from the fleet's size. tests/benchmarks/README.md derives the figures."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass
from typing import Any

from ...errors import TelemetryError
from ...kube.client import Json, Kube, dig
from ..objects import labels_of
from ..prometheus.client import through_proxy
from ..release.volumes import size_of
from ..release.workloads import offered_classes
from .settings import Settings, seconds

GIB = 2**30
LEAST_LIMIT = 4 * GIB
_VOLUME_STEP = 10 * GIB
_INTERVAL, _LOG_SECONDS = 30, 21600
_STACK_SERIES, _SERIES_A_NODE, _SERIES_A_DPU, _SERIES_A_PORT = 15000, 5000, 305, 30
_PORTS_A_HOST, _LEAST_PORTS = 48, 2000  # eight HCAs, each with three cables' ends in a fat tree

OPTIONS: dict[str, dict[str, Any]] = {name: {"type": "int", "default": 0} for name in ("dpu_count", "ti_host_count")}


@dataclass(frozen=True)
class Fleet:
    nodes: int = 0
    dpus: int = 0
    ti_hosts: int = 0

    @property
    def series(self) -> int:
        """TIs collect the whole fabric, of which the inventory may list only a few hosts."""
        ports = max(max(self.ti_hosts, self.nodes) * _PORTS_A_HOST, _LEAST_PORTS) if self.ti_hosts else 0
        return _STACK_SERIES + self.nodes * _SERIES_A_NODE + self.dpus * _SERIES_A_DPU + ports * _SERIES_A_PORT


def scraped_series(kube: Kube, prometheus: Json) -> int | None:
    """What one round of scrapes brings a running Prometheus. None if it does not say."""
    with contextlib.suppress(TelemetryError):
        series = through_proxy(kube, prometheus).query("sum(scrape_samples_post_metric_relabeling) or vector(0)")
        return int(float(series[0]["value"][1]))
    return None


def memory(series: float) -> int:
    """In powers of two from 1 GiB, so that a growing fleet seldom restarts Prometheus."""
    needed = 2 * (39 * 2**20 + 2272 * series)
    return GIB << max(math.ceil(math.log2(needed / GIB)), 0)


def resources(present: float, expected: float, earlier: Json | None) -> Json:
    """The request covers the series of today and the limit twice those to come. Neither falls below `earlier`."""
    request = max(memory(present), size_of(dig(earlier, "requests", "memory") or 0))
    limit = max(2 * request, 2 * memory(expected), LEAST_LIMIT, size_of(dig(earlier, "limits", "memory") or 0))
    return {
        "requests": {"cpu": f"{max(request // GIB, 2) * 125}m", "memory": f"{request // GIB}Gi"},
        "limits": {"memory": f"{limit // GIB}Gi"},
    }


def volume(series: float, retention: str) -> str:
    needed = 1.25 * series / _INTERVAL * (2.63 * seconds(retention) + 6.3 * _LOG_SECONDS)
    return f"{max(math.ceil(needed / _VOLUME_STEP), 1) * _VOLUME_STEP // GIB}Gi"


def first_volume(series: float, settings: Settings, nodes: list[Json], classes: list[Json] | None) -> str:
    """local-path enforces no size, and shares the node's own disk. It gets at most half of that."""
    sizes = [volume(series, settings.retention)]
    local = [found for found in classes or [] if "local-path" in found.get("provisioner", "")]
    if (settings.storage_class or None) in offered_classes(local):
        chosen = [node for node in nodes if settings.node_selector.items() <= labels_of(node).items()]
        disks = filter(None, (dig(node, "status", "allocatable", "ephemeral-storage") for node in chosen))
        sizes += [f"{max(size_of(disk) // 2, _VOLUME_STEP) // GIB}Gi" for disk in disks]
    return min(sizes, key=size_of)
