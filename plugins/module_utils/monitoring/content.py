"""Keeps our objects in a stack, beside other runs that write the same ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Callable, Optional

from ..errors import InvalidInput, TelemetryError, listing
from ..kube import Conflict, Json, KindMissing, Kube, NotFound, dig
from ..waiting import wait_for
from . import ti_targets
from .objects import SCRAPE_CONFIGS, Stack, StackMissing, labels_of, list_if_served, name_of, require_prometheus
from .scrape_jobs import Job
from .selection import selected_labels

# From a job's live spec ({} when there is none) to its wanted one (None for no job). It runs again after a conflict.
Planner = Callable[[Json], Optional[Json]]


@dataclass(frozen=True)
class Change:
    name: str
    before: Json | None
    after: Json | None


def ti_planner(job: Job, hosts: list[Json]) -> Planner:
    wanted = ti_targets.entries_by_host(hosts)

    def planner(live: Json) -> Json | None:
        entries = ti_targets.merge(live.get("staticConfigs") or [], wanted)
        return job.spec(staticConfigs=entries) if entries else None

    return planner


def plan(name: str, live: Json | None, spec: Json | None, labels: Mapping[str, str]) -> Change:
    """Labels and fields that someone else added to our object stay."""
    before = {"labels": labels_of(live), "spec": live.get("spec") or {}} if live else None
    if spec is None:
        return Change(name, before, None)
    merged = {**(dig(before, "spec") or {}), **spec}
    after = {
        "labels": {**(dig(before, "labels") or {}), **labels},
        "spec": {key: value for key, value in merged.items() if value is not None},
    }
    return Change(name, before, after)


@dataclass(frozen=True)
class Content:
    kube: Kube
    stack: Stack
    check_mode: bool

    def present(self, planners: Mapping[str, Planner], wait_timeout: float) -> Json:
        adds = any(planner({}) for planner in planners.values())
        labels = self._labels(wait_timeout) if adds else self.stack.labels
        return self._sync_all({f"{self.stack.release}-{job}": planner for job, planner in planners.items()}, labels)

    def absent(self) -> Json:
        ours = filter(self.stack.owns, list_if_served(self.kube, SCRAPE_CONFIGS, self.stack.namespace))
        return self._sync_all({name_of(obj): lambda live: None for obj in ours}, self.stack.labels)

    def _labels(self, wait_timeout: float) -> Mapping[str, str]:
        def once() -> Mapping[str, str]:
            prometheus = require_prometheus(self.kube, self.stack)
            try:
                self.kube.list(SCRAPE_CONFIGS, self.stack.namespace, fields="metadata.name=none")
            except KindMissing:
                raise StackMissing(f"The cluster has no CRD {SCRAPE_CONFIGS}. Apply the chart's CRDs.") from None
            return selected_labels(self.kube, self.stack, prometheus, "scrapeConfig")

        if not self.check_mode:
            return wait_for(once, timeout=wait_timeout, what="the monitoring stack")
        try:
            return once()
        except StackMissing:
            return {**self.stack.labels, "release": self.stack.release}  # what the chart selects by default

    def _sync_all(self, planners: Mapping[str, Planner], labels: Mapping[str, str]) -> Json:
        changes: list[Change] = []
        for name, planner in planners.items():  # every refusal comes before the first write
            self._read(name, planner)
        try:
            for name, planner in planners.items():
                sync = partial(self._sync, name, planner, labels)
                changes.append(self.kube.retry_conflicts(sync, f"ScrapeConfig {name}"))
        except TelemetryError as error:
            error.result.setdefault("changed", _result(changes)["changed"])
            raise
        return _result(changes)

    def _read(self, name: str, planner: Planner) -> Json | None:
        try:
            live = self.kube.get(SCRAPE_CONFIGS, self.stack.namespace, name)
        except KindMissing:
            return None
        if live is None or self.stack.owns(live):
            return live
        if planner({}) is None:
            return None
        raise InvalidInput(
            f"ScrapeConfig {name} in namespace {self.stack.namespace} was not made by this collection. "
            "Rename or delete it, and run again."
        )

    def _sync(self, name: str, planner: Planner, labels: Mapping[str, str]) -> Change:
        live = self._read(name, planner)
        spec = planner(dig(live, "spec") or {})
        change = plan(name, live, spec, labels)
        if change.before == change.after or self.check_mode:
            return change
        version = dig(live, "metadata", "resourceVersion")
        if spec is None:
            self.kube.delete(SCRAPE_CONFIGS, self.stack.namespace, name, version=version)
            return change
        stored = self._write(name, version, spec, labels)
        lost = [key for key, value in spec.items() if dig(stored, "spec", key) != value]
        if lost:
            raise TelemetryError(
                f"The cluster stored ScrapeConfig {name} without our {listing(lost)}. "
                f"Its CRD {SCRAPE_CONFIGS} is probably older than the chart: apply the chart's, server-side.",
                changed=True,
            )
        return change

    def _write(self, name: str, version: str | None, spec: Json, labels: Mapping[str, str]) -> Json:
        body = {"apiVersion": SCRAPE_CONFIGS.api_version, "kind": "ScrapeConfig", "spec": spec}
        metadata = {"name": name, "labels": dict(labels), "resourceVersion": version}
        if version is None:
            return self.kube.create(SCRAPE_CONFIGS, self.stack.namespace, {**body, "metadata": metadata})
        try:
            return self.kube.patch(SCRAPE_CONFIGS, self.stack.namespace, name, {**body, "metadata": metadata})
        except NotFound:
            raise Conflict(f"Another run has just deleted ScrapeConfig {name}.") from None


def _result(changes: list[Change]) -> Json:
    made = [change for change in changes if change.before != change.after]
    entries = [entry for change in changes for entry in dig(change.after, "spec", "staticConfigs") or []]
    twice = ti_targets.repeated(entries)
    warning = f"{listing(twice)} is scraped under two host names. Put the old one in ufm_telemetry_retired_hosts."
    return {
        "changed": bool(made),
        "scrape_configs": [change.name for change in changes if change.after],
        "diff": {
            "before": {change.name: change.before for change in made if change.before},
            "after": {change.name: change.after for change in made if change.after},
        },
        "warnings": [warning] if twice else [],
    }
