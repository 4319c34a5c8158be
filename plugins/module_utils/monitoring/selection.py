"""The labels with which a Prometheus object selects our content. It ignores anything else in silence."""

from __future__ import annotations

import json
from collections.abc import Mapping

from ..errors import InvalidInput
from ..kube import Json, Kube, dig
from .objects import NAMESPACES, Stack, labels_of, name_of


def matches(selector: Json, labels: Mapping[str, str]) -> bool:
    return all(_holds(rule, labels) for rule in _rules(selector))


def labels_for(selector: Json, ours: Mapping[str, str]) -> dict[str, str]:
    """`ours`, plus what the selector asks for. It may still not match, when it rules out one of ours."""
    labels = dict(ours)
    for rule in _rules(selector):
        if rule["operator"] in ("In", "Exists"):
            labels.setdefault(rule["key"], (rule.get("values") or ["true"])[0])
    return labels


def selected_labels(kube: Kube, stack: Stack, prometheus: Json, kind: str) -> dict[str, str]:
    """`kind` starts the names of the selector fields, as scrapeConfig does."""
    selector = dig(prometheus, "spec", f"{kind}Selector")
    labels = labels_for(selector or {}, stack.labels)
    if selector is None or not matches(selector, labels):
        raise _unselectable(prometheus, f"{kind}Selector", f"objects labelled {json.dumps(stack.labels)}")
    namespaces = dig(prometheus, "spec", f"{kind}NamespaceSelector")
    if namespaces and not matches(namespaces, labels_of(kube.get(NAMESPACES, None, stack.namespace) or {})):
        raise _unselectable(prometheus, f"{kind}NamespaceSelector", f"namespace {stack.namespace}")
    return labels


def _unselectable(prometheus: Json, field: str, wanted: str) -> InvalidInput:
    return InvalidInput(
        f"Prometheus {name_of(prometheus)} would ignore our objects: its {field} is "
        f"{json.dumps(dig(prometheus, 'spec', field))}. Make prometheus.prometheusSpec.{field} select {wanted}."
    )


def _rules(selector: Json) -> list[Json]:
    exact = (selector.get("matchLabels") or {}).items()
    rules = [{"key": key, "operator": "In", "values": [value]} for key, value in exact]
    return rules + (selector.get("matchExpressions") or [])


def _holds(rule: Json, labels: Mapping[str, str]) -> bool:
    if rule["operator"] in ("Exists", "DoesNotExist"):
        return (rule["key"] in labels) == (rule["operator"] == "Exists")
    return (labels.get(rule["key"]) in (rule.get("values") or [])) == (rule["operator"] == "In")
