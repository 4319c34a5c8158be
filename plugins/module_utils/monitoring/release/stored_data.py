"""What outlives the release: our Secrets and the volume claims."""

from __future__ import annotations

import secrets

from ...kube.client import Json, Kube, Resource, dig, name_of
from ..objects import CHART_NAME, INSTANCE, PROMETHEUSES, SECRETS, STATEFUL_SETS, Stack, labels_of, list_if_served
from ..values.credentials import data_of, encode
from ..values.grafana_login import PASSWORD, USER

CLAIMS = Resource("v1", "persistentvolumeclaims")
RETENTION = "aifabric.telemetry/retention"  # on Prometheus's claims, for the release after a removal
_OPERATED = (PROMETHEUSES, Resource("monitoring.coreos.com/v1", "alertmanagers"))
_PROGRAM = "app.kubernetes.io/name"


def grafana_secret_name(stack: Stack) -> str:
    return f"{stack.release}-grafana-admin"


def alerting_secret_name(stack: Stack) -> str:
    return f"{stack.release}-alert-receivers"


def remote_write_secret_name(stack: Stack) -> str:
    return f"{stack.release}-remote-write"


def grafana_selector(stack: Stack) -> str:
    return f"{INSTANCE}={stack.release},{_PROGRAM}=grafana"


def uses_grafana_secret(stack: Stack, values: Json) -> bool:
    named = dig(values, "grafana", "admin", "existingSecret") == grafana_secret_name(stack)
    return named and dig(values, "grafana", "enabled") is not False


def first_login(kube: Kube, stack: Stack, values: Json, *, inherit: bool) -> dict[str, str]:
    """A Grafana that already ran keeps the login in its database, so the chart's earlier Secret is carried over."""
    login = encode({USER: str(dig(values, "grafana", "adminUser") or "admin"), PASSWORD: secrets.token_urlsafe(24)})
    for earlier in map(data_of, kube.list(SECRETS, stack.namespace, grafana_selector(stack))):
        login.update({key: earlier[key] for key in ((USER, PASSWORD) if inherit else (USER,)) if earlier.get(key)})
    return login


def find(kube: Kube, stack: Stack) -> list[tuple[Resource, str]]:
    """The stack's claims and our Secrets, also after the release has gone."""
    found = [(CLAIMS, name_of(claim)) for claim in _claims(kube, stack, _server_names(kube, stack))]
    for name in (grafana_secret_name(stack), alerting_secret_name(stack), remote_write_secret_name(stack)):
        secret = kube.get(SECRETS, stack.namespace, name)
        if secret and stack.owns(secret):
            found.append((SECRETS, name))
    return found


def claims_and_templates(kube: Kube, stack: Stack) -> tuple[dict[str, list[Json]], dict[str, Json]]:
    """The claims of each server, and the claim template of its StatefulSet."""
    servers = _server_names(kube, stack)
    claims: dict[str, list[Json]] = {}
    for claim in _claims(kube, stack, servers):
        claims.setdefault(labels_of(claim)[_PROGRAM], []).append(claim)
    templates = {}
    for stateful_set in kube.list(STATEFUL_SETS, stack.namespace):
        labels = dig(stateful_set, "spec", "selector", "matchLabels") or {}
        if _belongs(labels, stack, servers) and stateful_set["spec"].get("volumeClaimTemplates"):
            templates[labels[_PROGRAM]] = stateful_set["spec"]["volumeClaimTemplates"][0]
    return claims, templates


def note_retention(kube: Kube, stack: Stack, retention: str) -> None:
    for claim in _claims(kube, stack, _server_names(kube, stack)):
        if labels_of(claim)[_PROGRAM] == "prometheus":
            kube.patch(CLAIMS, stack.namespace, name_of(claim), {"metadata": {"annotations": {RETENTION: retention}}})


def _claims(kube: Kube, stack: Stack, servers: set[str]) -> list[Json]:
    return [
        claim
        for claim in kube.list(CLAIMS, stack.namespace)
        if not claim["metadata"].get("deletionTimestamp") and _belongs(labels_of(claim), stack, servers)
    ]


def _belongs(labels: dict[str, str], stack: Stack, servers: set[str]) -> bool:
    if labels.get(_PROGRAM) == "grafana":
        return labels.get(INSTANCE) == stack.release
    return labels.get(_PROGRAM) in ("prometheus", "alertmanager") and labels.get(INSTANCE) in servers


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
