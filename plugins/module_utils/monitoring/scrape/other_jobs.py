"""Tells what a Prometheus scrapes by jobs that are not ours.

Its monitors tell before it has loaded them, as right after an install. Its targets show the jobs of every other kind.
"""

from __future__ import annotations

from typing import Callable
from urllib.parse import urlsplit

from ...kube.client import SLICES, Forbidden, Json, Resource, dig, name_of
from ..objects import SERVICE_MONITORS, labels_of, list_if_served, namespace_of
from ..selection import Selection, Unusable, matches
from .exporters import Installation, pod_labels

POD_MONITORS = Resource("monitoring.coreos.com/v1", "podmonitors")

_MONITORS = {"serviceMonitor": SERVICE_MONITORS, "podMonitor": POD_MONITORS}
_META = "__meta_kubernetes_"


class OtherJobs:
    """The names of our jobs start with `prefix`. `targets` is asked only if no monitor tells."""

    def __init__(self, selection: Selection, prefix: str, targets: Callable[[], list[Json]]) -> None:
        self._selection, self._prefix, self._read_targets = selection, prefix, targets
        self._listed: dict[tuple[str, str | None], list[Json] | None] = {}

    def scrape(self, installation: Installation) -> bool:
        return any(self._by_monitor(kind, installation) for kind in _MONITORS) or self._by_target(installation)

    def targets(self) -> list[Json]:
        return [target for target in self._read_targets() if self._counts(target["scrapePool"])]

    def _by_monitor(self, kind: str, installation: Installation) -> bool:
        monitors = self._list(kind, None)
        if monitors is None:
            near = {installation.namespace, namespace_of(self._selection.prometheus)}
            monitors = [monitor for namespace in sorted(near) for monitor in self._list(kind, namespace) or []]
        covers = _covers_service if kind == "serviceMonitor" else _covers_pods
        return any(
            not self._selection.stack.owns(monitor)
            and self._watches(monitor, installation.namespace)
            and covers(monitor["spec"], installation)
            and self._is_selected(kind, monitor)
            for monitor in monitors
        )

    def _by_target(self, installation: Installation) -> bool:
        ports = installation.pod_ports()
        targets = [target for target in self.targets() if urlsplit(target["scrapeUrl"]).port in ports]
        if any(_was_discovered_in(target.get("discoveredLabels") or {}, installation) for target in targets):
            return True
        hosts = {urlsplit(target["scrapeUrl"]).hostname for target in targets}
        return bool(hosts and hosts & self._hosts(installation))

    def _counts(self, pool: str) -> bool:
        """Prometheus keeps the pool of a deleted monitor until its next reload."""
        kind, namespace, name = [*pool.split("/"), "", ""][:3]
        if name.startswith(self._prefix):
            return False
        if kind not in _MONITORS or not name:
            return True
        monitors = self._list(kind, namespace)
        return monitors is None or name in map(name_of, monitors)

    def _hosts(self, installation: Installation) -> set[str]:
        """By these a static job, or one that discovers nodes, knows the pods."""
        if not installation.services:
            return set()
        selector = f"kubernetes.io/service-name={name_of(installation.services[0])}"
        try:
            slices = self._selection.kube.list(SLICES, installation.namespace, selector)
        except Forbidden:
            return set()
        endpoints = [endpoint for item in slices for endpoint in item.get("endpoints") or []]
        return {host for endpoint in endpoints for host in (*endpoint["addresses"], endpoint.get("nodeName")) if host}

    def _watches(self, monitor: Json, namespace: str) -> bool:
        watched = (
            {} if self._selection.setting("ignoreNamespaceSelectors") else dig(monitor, "spec", "namespaceSelector")
        )
        return bool(dig(watched, "any")) or namespace in (dig(watched, "matchNames") or [namespace_of(monitor)])

    def _is_selected(self, kind: str, monitor: Json) -> bool:
        selector = self._selection.setting(f"{kind}Selector")
        if selector is None or not matches(selector, labels_of(monitor)):
            return False
        try:
            self._selection.require_namespace(kind, namespace_of(monitor))
        except Unusable:
            return False
        return True

    def _list(self, kind: str, namespace: str | None) -> list[Json] | None:
        """None where the user may not list them, which leaves the targets to tell."""
        if (kind, namespace) not in self._listed:
            try:
                self._listed[kind, namespace] = list_if_served(self._selection.kube, _MONITORS[kind], namespace)
            except Forbidden:
                self._listed[kind, namespace] = None
        return self._listed[kind, namespace]


def _covers_service(spec: Json, installation: Installation) -> bool:
    return any(
        endpoint["port"] == installation.port_of(service).get("name")
        if endpoint.get("port")
        else _has_pod_port(endpoint, installation)
        for service in installation.services
        if matches(spec.get("selector") or {}, labels_of(service))
        for endpoint in spec.get("endpoints") or []
    )


def _covers_pods(spec: Json, installation: Installation) -> bool:
    selected = any(matches(spec.get("selector") or {}, pod_labels(item)) for item in installation.daemon_sets)
    return selected and any(_has_pod_port(endpoint, installation) for endpoint in spec.get("podMetricsEndpoints") or [])


def _has_pod_port(endpoint: Json, installation: Installation) -> bool:
    return any(endpoint.get(name) in installation.pod_ports() for name in ("port", "portNumber", "targetPort"))


def _was_discovered_in(labels: dict[str, str], installation: Installation) -> bool:
    """A job that scrapes the Service's own address reaches one pod at a time, so it does not count."""
    if labels.get(f"{_META}namespace") != installation.namespace:
        return False
    if labels.get(f"{_META}pod_controller_name") in set(map(name_of, installation.daemon_sets)):
        return True
    is_endpoint = any(name.startswith(f"{_META}endpoint") for name in labels)
    return is_endpoint and labels.get(f"{_META}service_name") in set(map(name_of, installation.services))
