"""Sums up a change to the shipped rules or dashboards, whose text runs to thousands of lines."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import listing
from ..kube.client import Json
from ..kube.diffs import flat, text

Sides = tuple[list[str], list[str]]  # the lines before and after

_WORD = re.compile(r"[\w.+/-]+|\S")
_MOST_WORDS = 3  # that may differ in a field, for them to be shown
_MOST_NAMES = 4


def by_name(before: Mapping[str, Any], after: Mapping[str, Any]) -> Sides:
    gone = [f"removed: {name}" for name in sorted(before.keys() - after.keys())]
    new = sorted(name for name in after if name not in before or before[name] != after[name])
    return gone, [f"{'changed' if name in before else 'added'}: {name}" for name in new]


def rule_values(before: Mapping[str, list[Json]], after: Mapping[str, list[Json]]) -> Sides:
    """Each value that differs in the files that both have, once, with the rules that have it."""
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for file in sorted(before.keys() & after.keys()):
        old, new = _rules(before[file]), _rules(after[file])
        for key in {**old, **new}:
            for pair in _differences(old.get(key), new.get(key)):
                places[pair].append(key[0])
    sides: Sides = [], []
    for pair, names in places.items():
        for side, words in zip(sides, pair):
            if words:
                side.append(f"{words} ({listing(list(dict.fromkeys(names)), _MOST_NAMES)})")
    return sides


def joined(*parts: Sides) -> tuple[str, str]:
    return text(line for part in parts for line in part[0]), text(line for part in parts for line in part[1])


def _rules(groups: list[Json]) -> dict[tuple[str, int], Json]:
    """The fields of each group and rule, by its name and how many of that name came before."""
    found: dict[tuple[str, int], Json] = {}
    seen: Counter[str] = Counter()
    for group in groups:
        for item in ({key: value for key, value in group.items() if key != "rules"}, *group.get("rules", [])):
            name = item.get("alert") or item.get("record") or item.get("name", "")
            found[name, seen[name]] = flat(item)
            seen[name] += 1
    return found


def _differences(old: Json | None, new: Json | None) -> Iterator[tuple[str, str]]:
    if old is None or new is None:
        yield ("", "added rules") if old is None else ("removed rules", "")
        return
    for field in sorted({*old, *new}):
        if field not in old or field not in new:
            yield ("", f"{field}: {new[field]}") if field in new else (f"{field}: {old[field]}", "")
        elif old[field] != new[field]:
            was, now = _WORD.findall(str(old[field])), _WORD.findall(str(new[field]))
            pairs = sorted({(one, other) for one, other in zip(was, now) if one != other})
            if len(was) == len(now) and 0 < len(pairs) <= _MOST_WORDS:
                yield from ((f"{field}: {one}", f"{field}: {other}") for one, other in pairs)
            else:
                yield "", f"{field} rewritten"
