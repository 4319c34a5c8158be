"""Prometheus's HTTP API, at a URL or through the API server's service proxy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Callable

from ..errors import InvalidInput, TelemetryError, Unreachable
from ..http import BUSY, HttpClient, Reply
from ..kube import SERVICES, Json, Kube, dig, refusal
from .objects import Stack, StackMissing, name_of, require_prometheus


@dataclass(frozen=True)
class Target:
    job: str
    instance: str
    health: str
    error: str
    labels: dict[str, str]


@dataclass(frozen=True)
class Prometheus:
    source: str
    get: Callable[[str, Mapping[str, str]], Reply]

    def targets(self) -> list[Target]:
        found = []
        for target in self._data("targets", {"state": "active"}).get("activeTargets") or []:
            labels = dict(target["labels"])
            job, instance = labels.pop("job", ""), labels.pop("instance", "")
            found.append(Target(job, instance, target["health"], target.get("lastError", ""), labels))
        return sorted(found, key=lambda target: (target.job, target.instance))

    def query(self, expression: str) -> Any:
        return self._data("query", {"query": expression})["result"]

    def _data(self, endpoint: str, params: Mapping[str, str]) -> Json:
        reply = self.get(f"/api/v1/{endpoint}", params)
        if reply.status in (401, 403):
            raise TelemetryError(f"{self.source} refuses the request (HTTP {reply.status}). Give a valid url_token.")
        answer = reply.json() if reply.status in (200, 400, 422) else None
        if dig(answer, "status") == "error":
            subject = params.get("query", endpoint)
            raise InvalidInput(f"{self.source} refuses {subject!r}: {dig(answer, 'error')}. Correct the query.")
        data = dig(answer, "data")
        if not isinstance(data, dict):
            raise TelemetryError(
                f"{self.source} did not answer as Prometheus does (HTTP {reply.status}: {reply.excerpt}). "
                "Check the address and its path prefix."
            )
        return data


def at_url(url: str, token: str | None, ca_cert: str | None, timeout: float) -> Prometheus:
    headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
    client = HttpClient("Prometheus", url, timeout=timeout, ca_cert=ca_cert, headers=headers)
    return Prometheus(client.source, client.get)


def through_proxy(kube: Kube, stack: Stack) -> Prometheus:
    prometheus = require_prometheus(kube, stack)
    service = _web_service(kube, stack, prometheus)
    prefix = (dig(prometheus, "spec", "routePrefix") or "").rstrip("/")
    source = f"Prometheus (service {stack.namespace}/{service})"

    def get(path: str, params: Mapping[str, str]) -> Reply:
        reply = kube.send("GET", f"{SERVICES.path(stack.namespace, service)}/proxy{prefix}{path}", params)
        if reply.status in (401, 403):
            raise refusal(reply, "get", "services/proxy", stack.namespace, service)
        if reply.status in (*BUSY, 500):
            raise Unreachable(
                f"{source} does not answer through the API server (HTTP {reply.status}: {reply.excerpt}). "
                "Check its pod, or give its own address as url."
            )
        return Reply(source, reply.status, reply.body)

    return Prometheus(source, get)


def _web_service(kube: Kube, stack: Stack, prometheus: Json) -> str:
    """`name:port`, as the proxy's path has it."""
    port = dig(prometheus, "spec", "portName") or "http-web"
    scheme = "https:" if dig(prometheus, "spec", "web", "tlsConfig") else ""
    for service in kube.list(SERVICES, stack.namespace):
        selects = dig(service, "spec", "selector", "operator.prometheus.io/name") == name_of(prometheus)
        if selects and port in [entry.get("name") for entry in service["spec"].get("ports") or []]:
            return f"{scheme}{name_of(service)}:{port}"
    raise StackMissing(f"No Service leads to Prometheus {name_of(prometheus)}. Enable prometheus.service, or give url.")
