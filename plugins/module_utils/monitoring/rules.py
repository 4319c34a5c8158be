"""Rule groups, as PrometheusRule objects."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ..errors import InvalidInput
from ..kube.client import Json
from .objects import RULES, Stack, object_names
from .selection import Selection
from .sync import Key, Part, WantedObject

SHIPPED = "aifabric-"  # starts the names of the collection's own rule files and dashboards
SETTINGS = "aifabric.telemetry/rule-settings"


def parse(given: Mapping[str, Any]) -> dict[str, list[Json]]:
    """The groups under each name, as it can end an object's name."""
    return {short: _groups(name, given[name]) for short, name in object_names("rules", given).items()}


def part(stack: Stack, wanted: list[WantedObject], *, only_shipped: bool = False) -> Part:
    return Part((RULES,), (prefix(stack) + (SHIPPED if only_shipped else ""),), lambda live: wanted)


def objects(selection: Selection, files: Mapping[str, list[Json]], settings: Json | None = None) -> list[WantedObject]:
    labels, namespace, start = selection.labels("rule"), selection.namespace("rule"), prefix(selection.stack)
    if selection.setting("enforcedNamespaceLabel") and any(name.startswith(SHIPPED) for name in files):
        selection.warnings.append(
            f"This Prometheus confines our rules to the series of namespace {namespace}. Those for DPUs and TIs work "
            "if their jobs are there. Those for GPUs, pods, jobs and hosts' ports stay empty, and their alerts silent, "
            "unless the exporters are there too or the namespace is exempt from enforcement."
        )
    note = {} if settings is None else {SETTINGS: json.dumps(settings, sort_keys=True)}
    return [
        WantedObject(Key(RULES, namespace, start + name), labels, {"spec": {"groups": groups}}, note)
        for name, groups in files.items()
    ]


def prefix(stack: Stack) -> str:
    return f"{stack.release}-rules-"


def _groups(name: str, content: Any) -> list[Json]:
    groups = content.get("groups") if isinstance(content, dict) else content
    if not isinstance(groups, list) or not groups or not all(map(_is_group, groups)):
        raise InvalidInput(
            f"rules.{name} is not a list of rule groups. Give groups that each have a name and a list of rules, "
            "or a mapping that has them under groups."
        )
    if len({group["name"] for group in groups}) < len(groups):
        raise InvalidInput(f"rules.{name} has two groups of one name. Rename one.")
    where = f"rules.{name}"
    return [
        {**group, "rules": [_rule(f"{where}, group {group['name']}", r) for r in group["rules"]]} for group in groups
    ]


def _is_group(group: Any) -> bool:
    if not isinstance(group, dict):
        return False
    return isinstance(group.get("name"), str) and isinstance(group.get("rules"), list) and bool(group["rules"])


def _rule(where: str, rule: Any) -> Json:
    """YAML makes numbers and booleans of some values that the operator takes only as text."""
    if not isinstance(rule, dict) or bool(rule.get("alert")) == bool(rule.get("record")) or rule.get("expr") is None:
        raise InvalidInput(f"{where} has a rule that lacks expr, or exactly one of alert and record. Correct it.")
    found = {name: value for name, value in rule.items() if value is not None}
    for name in ("labels", "annotations"):
        if name in found:
            if not isinstance(found[name], dict):
                raise InvalidInput(f"{where} has a rule whose {name} are not a mapping. Correct it.")
            found[name] = {key: _text(value) for key, value in found[name].items()}
    return {**found, "expr": _text(rule["expr"])}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
