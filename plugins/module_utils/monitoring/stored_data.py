"""What outlives the release: Grafana's password and the volume claims."""

from __future__ import annotations

import base64
import secrets

from ..kube import Json, Kube, Resource, dig
from .objects import CHART_NAME, INSTANCE, PROMETHEUSES, SECRETS, Stack, labels_of, list_if_served, name_of

CLAIMS = Resource("v1", "persistentvolumeclaims")
_OPERATED = (PROMETHEUSES, Resource("monitoring.coreos.com/v1", "alertmanagers"))
_LOGIN_KEYS = ("admin-user", "admin-password")


def grafana_secret_name(stack: Stack) -> str:
    return f"{stack.release}-grafana-admin"


def uses_grafana_secret(stack: Stack, values: Json) -> bool:
    named = dig(values, "grafana", "admin", "existingSecret") == grafana_secret_name(stack)
    return named and dig(values, "grafana", "enabled") is not False


def create_grafana_secret(kube: Kube, stack: Stack, values: Json) -> None:
    """A Grafana that already ran keeps the login in its database, so the chart's earlier Secret is carried over."""
    login = (dig(values, "grafana", "adminUser") or "admin", secrets.token_urlsafe(24))
    data = {key: base64.b64encode(str(text).encode()).decode() for key, text in zip(_LOGIN_KEYS, login)}
    for earlier in kube.list(SECRETS, stack.namespace, f"{INSTANCE}={stack.release},app.kubernetes.io/name=grafana"):
        data.update({key: earlier["data"][key] for key in _LOGIN_KEYS if dig(earlier, "data", key)})
    metadata = {"name": grafana_secret_name(stack), "labels": stack.labels}
    kube.create(SECRETS, stack.namespace, {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})


def find(kube: Kube, stack: Stack) -> list[tuple[Resource, str]]:
    """The stack's claims and our Secret, also after the release has gone."""
    servers = _server_names(kube, stack)
    found = [
        (CLAIMS, name_of(claim))
        for claim in kube.list(CLAIMS, stack.namespace)
        if not claim["metadata"].get("deletionTimestamp") and _belongs(labels_of(claim), stack, servers)
    ]
    secret = kube.get(SECRETS, stack.namespace, grafana_secret_name(stack))
    return [*found, (SECRETS, name_of(secret))] if secret and stack.owns(secret) else found


def _belongs(labels: dict[str, str], stack: Stack, servers: set[str]) -> bool:
    if labels.get("app.kubernetes.io/name") == "grafana":
        return labels.get(INSTANCE) == stack.release
    return labels.get("app.kubernetes.io/name") in ("prometheus", "alertmanager") and labels.get(INSTANCE) in servers


def _server_names(kube: Kube, stack: Stack) -> set[str]:
    """The operator labels a claim with its server's name: the one that the chart gives, unless a live one differs."""
    stem = stack.release if CHART_NAME in stack.release else f"{stack.release}-{CHART_NAME}"
    names = {f"{stem[:26].removesuffix('-')}-{server}" for server in ("prometheus", "alertmanager")}
    for resource in _OPERATED:
        for server in list_if_served(kube, resource, stack.namespace):
            if labels_of(server).get(INSTANCE) == stack.release:
                names.add(name_of(server))
            else:
                names.discard(name_of(server))
    return names
