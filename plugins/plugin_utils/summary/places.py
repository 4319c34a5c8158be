"""Where to look after a run. No line holds a secret."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ...module_utils.errors import TelemetryError, listing
from ..rollout.routes import route
from ..settings.kinds import answer
from .run import Run, Variables, succeeded, ti_route

_DEFAULT_NAME = "kube-prometheus-stack"
_STACK_RESULTS = ("_monitoring_added", "_monitoring_registered", "_monitoring_tenants")


class _HostInventory:
    def __init__(self, run: Run, host: str) -> None:
        self.host = host
        self._run = run

    def group(self, name: str) -> Sequence[str]:
        return self._run.groups.get(name, [])

    def variable(self, name: str, host: str | None = None) -> Any:
        if host is None or host == self.host:
            return self._run.hosts[self.host].get(name) or None
        if host not in self._run.hostvars:  # its get() would return an undefined value, not the default
            return None
        return self._run.hostvars[host].get(name) or None


def places(run: Run) -> list[str]:
    if exports := list(run.results("_monitoring_exported").values()):
        return [f"Files: {exports[0]['dest']}"]
    return list(dict.fromkeys([*_utm(run), *_monitoring(run)]))


def _utm(run: Run) -> list[str]:
    urls = {ti_route(variables).get("utm_url") for variables in run.hosts.values()}
    removed = {host for host, result in run.results("_utm_removed").items() if result.get("action") != "keep"}
    for host in run.hosts.keys() & set(run.groups.get("utm_hosts", [])):
        with suppress(TelemetryError):  # the task that needed it has said what is wrong
            url = route(_HostInventory(run, host), [])["utm_url"]
            urls = urls - {url} if host in removed else urls | {url}
    shown = sorted(_without_login(url) for url in urls if url)
    return [f"UTM: {listing(shown, 5)}"] if shown else []


def _monitoring(run: Run) -> list[str]:
    """The inventory's stacks. A slice may hold none, and then the hosts that reached one say where it is."""
    removed = run.results("_monitoring_stack_removed")
    seen = {host: result for name in _STACK_RESULTS for host, result in run.results(name).items()}
    described = list(run.groups.get("monitoring_clusters") or seen)
    in_cluster = bool(described)
    if not in_cluster:
        described = [host for host in list(run.hosts)[:1] if _setting(run.hosts[host], "prometheus_url")]
    lines = []
    for host in described:
        if host not in removed and (host in seen or host not in run.dropped):
            result = seen.get(host) or (next(iter(seen.values()), {}) if len(described) == 1 else {})
            lines += _stack(run.hostvars[host], result.get("prometheus") or {}, in_cluster=in_cluster)
    return lines


def _stack(variables: Variables, prometheus: Variables, *, in_cluster: bool) -> list[str]:
    namespace = _setting(variables, "namespace") or _DEFAULT_NAME
    found_in = prometheus.get("namespace") or _setting(variables, "prometheus").rpartition("/")[0] or namespace
    url = _url(variables, "prometheus_external_url", "prometheus_url", "global_query_url")
    lines = [f"Prometheus: {_without_login(url) or _forward(found_in, 'prometheus-operated', 9090, 9090)}"]

    stack = variables.get("_monitoring_stack") or {}
    known = bool(stack) and succeeded(stack)
    if not in_cluster or stack.get("attached") or found_in != namespace or _setting(variables, "mode") == "attach":
        return [*lines, "Grafana: your site's own, with its own login"]
    release = _setting(variables, "release") or _DEFAULT_NAME
    service = release if "grafana" in release else f"{release}-grafana"
    doubt = "" if known else ", if these playbooks installed it"
    url = _without_login(_url(variables, "alertmanager_external_url"))
    lines.append(f"Alertmanager{doubt}: {url or _forward(namespace, 'alertmanager-operated', 9093, 9093)}")
    lines.append(f"Grafana{doubt}: {_forward(namespace, service, 3000, 80)}")
    secret = stack.get("grafana_secret") if known else f"{release}-grafana-admin"
    if not secret:
        return [*lines, "Grafana's password: as set in monitoring_values"]
    command = _kubectl(namespace, "get", "secret", secret, "-o", "jsonpath={.data.admin-password}")
    return [*lines, f"Grafana's password for admin: {command} | base64 -d"]


def _setting(variables: Variables, name: str) -> str:
    return str(answer(variables.get(f"monitoring_{name}"), name, "raw"))


def _url(variables: Variables, *names: str) -> str:
    """The first that is set. The word none takes a kept address away."""
    urls = (_setting(variables, name) for name in names)
    return next((url for url in urls if url.lower() not in ("", "none")), "")


def _forward(namespace: str, service: str, local_port: int, port: int) -> str:
    command = _kubectl(namespace, "port-forward", f"service/{service}", f"{local_port}:{port}")
    return f"http://localhost:{local_port} after {command}"


def _kubectl(namespace: str, *words: str) -> str:
    return shlex.join(["kubectl", "-n", namespace, *words])


def _without_login(url: str) -> str:
    return re.sub(r"^(\w+://)?.*@", r"\1", url).partition("?")[0]
