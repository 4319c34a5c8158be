"""Objects as brief diffs, in which each line says where it belongs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .client import Json


def entry(header: str, before: Any, after: Any) -> Json:
    """One diff as Ansible prints it. The sides are both text, or both mappings."""
    return {"before_header": header, "after_header": header, "before": before, "after": after}


def flat(document: Mapping[str, Any], path: str = "") -> Json:
    """Each value under its dotted path. A list is one value."""
    found: Json = {}
    for key, value in document.items():
        inner = f"{path}{key}"
        found.update(flat(value, f"{inner}.") if isinstance(value, Mapping) and value else {inner: value})
    return found


def lines(document: Mapping[str, Any] | None) -> list[str]:
    """One for each value, and for each item of a list of mappings."""
    found = []
    for path, value in sorted(flat(document or {}).items()):
        if isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
            found += [f"{path}:", *(f"  - {json.dumps(item, sort_keys=True)}" for item in value)]
        elif isinstance(value, str) and "\n" in value:
            found += [f"{path}: |", *(f"  {line}" for line in value.splitlines())]
        else:
            found.append(f"{path}: {value if isinstance(value, str) and value else json.dumps(value)}")
    return found


def text(rows: Iterable[str]) -> str:
    return "".join(f"{row}\n" for row in rows)
