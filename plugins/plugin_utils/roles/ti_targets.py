"""The TIs' targets in a cluster's Prometheus."""

from __future__ import annotations

from collections.abc import Sequence

from ..settings import clusters
from ..settings.resolver import Json, Settings
from ..steps.task import Task, succeeded
from ..summary import places

WHAT = "the TI targets of Prometheus"


def job(settings: Settings) -> Json:
    return settings.options("monitoring_", "ti_scrape_interval ti_scrape_timeout ti_metrics_path")


def replace(task: Task, settings: Settings, ti_hosts: Sequence[Json]) -> Json:
    """Those of other hosts stay."""
    options = {**clusters.content(settings), **job(settings), "ti_hosts": list(ti_hosts)}
    result = succeeded(task.show(task.call("monitoring_content", options), WHAT, settings.stack_host))
    if result["changed"]:
        task.note_change(WHAT)
    places.note_stack(task, settings, result.get("prometheus"))
    return result
