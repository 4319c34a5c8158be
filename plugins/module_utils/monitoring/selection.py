"""Where, and under which labels, a Prometheus object selects our content. It ignores anything else in silence."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import InvalidInput, listing
from ..kube.client import Forbidden, Json, Kube, dig, name_of
from .objects import NAMESPACES, Stack, labels_of, namespace_of, place_of

DPF_NAMESPACE = "dpf-operator-system"


class Unusable(InvalidInput):
    """This Prometheus would not take such an object. Another kind may do."""


def matches(selector: Json, labels: Mapping[str, str]) -> bool:
    return all(_holds(rule, labels) for rule in _rules(selector))


def labels_for(selector: Json, ours: Mapping[str, str]) -> dict[str, str]:
    """`ours`, plus what the selector asks for. It may still not match, when it rules out one of ours."""
    labels = dict(ours)
    rules = _rules(selector)
    for key in {rule["key"] for rule in rules if rule["operator"] in ("In", "Exists")} - ours.keys():
        about = [rule for rule in rules if rule["key"] == key]
        values = [value for rule in about for value in rule.get("values") or []] + ["true", "aifabric"]
        labels[key] = next((value for value in values if all(_holds(rule, {key: value}) for rule in about)), values[0])
    return labels


@dataclass
class Selection:
    """`kind` starts the names of the selector fields, as scrapeConfig does."""

    kube: Kube
    stack: Stack
    prometheus: Json
    chosen_namespace: str | None = None
    warnings: list[str] = field(default_factory=list)

    def setting(self, name: str) -> Any:
        return dig(self.prometheus, "spec", name)

    def labels(self, kind: str) -> dict[str, str]:
        selector = self.setting(f"{kind}Selector")
        labels = labels_for(selector or {}, self.stack.labels)
        if selector is None or not matches(selector, labels):
            raise self._unusable(f"{kind}Selector", f"objects labelled {json.dumps(self.stack.labels)}")
        return labels

    def namespace(self, kind: str) -> str:
        """It depends on nothing that differs between the slices of a run."""
        if self.chosen_namespace:
            return self.require_namespace(kind, self.chosen_namespace)
        usual = [namespace_of(self.prometheus), self.stack.namespace, DPF_NAMESPACE]
        # A rule then sees only the series of its own namespace, and the DPUs' monitor has to be in DPF's.
        confined = self.setting("enforcedNamespaceLabel")
        for name in reversed(usual) if confined else usual:
            if self._selects(kind, name):
                return name
        others = self._selected_namespaces(kind)
        if len(others) == 1 and not confined:
            return others[0]
        if others:
            raise Unusable(
                f"Prometheus {place_of(self.prometheus)} selects the namespaces {listing(others)}. "
                "Name the one for our objects in content_namespace."
            )
        raise self._unusable(f"{kind}NamespaceSelector", "a namespace, and name that in content_namespace")

    def require_namespace(self, kind: str, name: str) -> str:
        if not self._selects(kind, name):
            raise self._unusable(f"{kind}NamespaceSelector", f"namespace {name}, which must exist")
        return name

    def _selects(self, kind: str, name: str) -> bool:
        selector = self.setting(f"{kind}NamespaceSelector")
        if name == namespace_of(self.prometheus) and not selector:
            return True
        if selector is None:
            return False
        try:
            namespace = self.kube.get(NAMESPACES, None, name)
        except Forbidden as error:
            self.warnings.append(f"Namespace {name} is taken to exist and to have no labels of its own. {error}")
            return matches(selector, {"kubernetes.io/metadata.name": name})
        return namespace is not None and matches(selector, labels_of(namespace))

    def _selected_namespaces(self, kind: str) -> list[str]:
        selector = self.setting(f"{kind}NamespaceSelector")
        if selector is None:
            return []
        try:
            return sorted(name_of(n) for n in self.kube.list(NAMESPACES, None) if matches(selector, labels_of(n)))
        except Forbidden:
            return []

    def _unusable(self, name: str, wanted: str) -> Unusable:
        return Unusable(
            f"Prometheus {place_of(self.prometheus)} would ignore our objects: its {name} is "
            f"{json.dumps(self.setting(name))}. Make spec.{name} (in the chart, prometheus.prometheusSpec.{name}) "
            f"select {wanted}."
        )


def _rules(selector: Json) -> list[Json]:
    exact = (selector.get("matchLabels") or {}).items()
    rules = [{"key": key, "operator": "In", "values": [value]} for key, value in exact]
    return rules + (selector.get("matchExpressions") or [])


def _holds(rule: Json, labels: Mapping[str, str]) -> bool:
    if rule["operator"] in ("Exists", "DoesNotExist"):
        return (rule["key"] in labels) == (rule["operator"] == "Exists")
    return (labels.get(rule["key"]) in (rule.get("values") or [])) == (rule["operator"] == "In")
