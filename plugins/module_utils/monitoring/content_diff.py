"""What --diff shows of our objects: the site's own in full, and the shipped and generated ones summed up."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Optional

from ..errors import listing
from ..kube.client import Json, dig
from ..kube.diffs import entry, lines, text
from . import dashboards, rules, shipped_diff, tenant_rules
from .objects import Stack
from .shipped_diff import Sides
from .sync import Key
from .yaml_text import dump_yaml

Views = Mapping[Key, Optional[Json]]  # None where there is no object


def diff(stack: Stack, before: Views, after: Views) -> list[Json]:
    """Both have the same keys."""
    summed = {
        rules.prefix(stack) + rules.SHIPPED: ("Shipped rules", _shipped_rules),
        dashboards.prefix(stack) + rules.SHIPPED: ("Shipped dashboards", _shipped_dashboards),
        tenant_rules.prefix(stack): ("Tenants' VFs", _tenants),
    }
    entries = []
    together: dict[tuple[str, Key], list[Key]] = defaultdict(list)
    for key in after:
        if start := next((start for start in summed if key.name.startswith(start)), None):
            together[start, Key(key.resource, key.namespace, f"{start}*")].append(key)
        else:
            entries.append(entry(str(key), _in_full(stack, before[key]), _in_full(stack, after[key])))
    for (start, pattern), keys in together.items():
        title, sum_up = summed[start]
        old, new = ({k.name.removeprefix(start): view for k in keys if (view := side[k])} for side in (before, after))
        sides = shipped_diff.joined(*sum_up(old, new), _metadata(stack, old, new))
        entries.append(entry(f"{title} in {pattern}", *sides))
    return entries


def _in_full(stack: Stack, view: Json | None) -> str:
    shown = {**(view or {}), "labels": _labels(stack, view)}
    groups = _groups(shown)
    if groups:
        shown["spec"] = {name: value for name, value in shown["spec"].items() if name != "groups"}
    rest = text(lines({name: value for name, value in shown.items() if value}))
    return rest + (dump_yaml({"groups": json.loads(json.dumps(groups, sort_keys=True))}) if groups else "")


def _labels(stack: Stack, view: Json | None) -> Json:
    """Without those that mark every object as ours."""
    return {name: value for name, value in (dig(view, "labels") or {}).items() if stack.labels.get(name) != value}


def _groups(view: Json) -> list[Json]:
    return dig(view, "spec", "groups") or []


def _metadata(stack: Stack, old: Mapping[str, Json], new: Mapping[str, Json]) -> Sides:
    """The labels, annotations and settings that differ, each once for all objects."""

    def of(view: Json) -> list[str]:
        notes = dict(view.get("annotations", {}))
        settings = json.loads(notes.pop(rules.SETTINGS, "{}"))
        shown = {"labels": _labels(stack, view), "annotations": notes, **settings}
        return lines({name: value for name, value in shown.items() if value})

    was = {line for name in old.keys() & new.keys() for line in of(old[name])}
    now = {line for view in new.values() for line in of(view)}
    return sorted(was - now), sorted(now - was)


def _shipped_rules(old: Mapping[str, Json], new: Mapping[str, Json]) -> list[Sides]:
    files = [{name: _groups(view) for name, view in side.items()} for side in (old, new)]
    return [shipped_diff.by_name(*files), shipped_diff.rule_values(*files)]


def _shipped_dashboards(old: Mapping[str, Json], new: Mapping[str, Json]) -> list[Sides]:
    return [shipped_diff.by_name(*({name: view.get("data") for name, view in side.items()} for side in (old, new)))]


def _tenants(old: Mapping[str, Json], new: Mapping[str, Json]) -> list[Sides]:
    """The VFs that each V-Net loses and gains."""

    def by_owner(vfs: set[tuple[str, str]]) -> list[str]:
        names = defaultdict(list)
        for owner, vf in sorted(vfs):
            names[owner].append(vf)
        return [f"{owner}: {listing(found, 8)}" for owner, found in names.items()]

    was, now = ({vf for view in side.values() for vf in tenant_rules.vfs_in(_groups(view))} for side in (old, new))
    return [(by_owner(was - now), by_owner(now - was)) if was != now else shipped_diff.by_name(old, new)]
