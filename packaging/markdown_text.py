"""Ansible's documentation markup and option trees as Markdown."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

Json = Mapping[str, Any]
_MARKUP = re.compile(r"\b(RV|[BCEILMOPRUV])\(((?:\\.|[^\\)])*)\)")


def code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`" if text else '`""`'


def literal(value: Any) -> str:
    return code(" ".join(value.split()) if isinstance(value, str) else json.dumps(value))


def _markup(kind: str, text: str) -> str:
    if kind in ("B", "I"):
        return f"**{text}**" if kind == "B" else f"*{text}*"
    if kind == "U":
        return f"<{text}>"
    if kind in ("L", "R"):
        title, _, target = text.rpartition(",")
        return f"[{title}]({target.strip()})" if kind == "L" else title
    if kind in ("O", "RV"):
        text = re.sub(r"^(ignore:|[\w.]+#\w+:)", "", text)
    if kind == "P":
        text = text.partition("#")[0]
    return code(text if kind == "C" else re.sub(r"\\(.)", r"\1", text))


def prose(description: str | Sequence[str]) -> str:
    text = description if isinstance(description, str) else " ".join(description)
    parts = _MARKUP.split(" ".join(text.split()))  # text, kind, argument, text, ...
    plain = [re.sub(r"([<*])", r"\\\1", part) for part in parts[::3]]
    marked = [*map(_markup, parts[1::3], parts[2::3]), ""]
    return "".join(before + after for before, after in zip(plain, marked))


def section(title: str, body: str) -> str:
    return body and f"## {title}\n\n{body}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def flattened(options: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """Nested options and return values, under dotted names."""
    for name, option in sorted(options.items()):
        yield prefix + name, option
        for key in ("suboptions", "options", "contains"):
            yield from flattened(option.get(key) or {}, f"{prefix}{name}.")


def type_of(option: Json) -> str:
    return option.get("type", "str") + (f" of {option['elements']}" if option.get("elements") else "")


def default_of(option: Json) -> str:
    if option.get("required"):
        return "required"
    return "" if option.get("default") is None else literal(option["default"])


def meaning(option: Json) -> str:
    lists = {
        "Choices": option.get("choices"),
        "Aliases": option.get("aliases"),
        "Environment": [entry["name"] for entry in option.get("env", [])],
    }
    extras = [f"{title}: {', '.join(map(literal, values))}." for title, values in lists.items() if values]
    if option.get("returned", "success") not in ("success", "always"):
        extras.append(f"Returned: {prose(option['returned'])}.")
    return " ".join([prose(option.get("description", "")), *extras])
