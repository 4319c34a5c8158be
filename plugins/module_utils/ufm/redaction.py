"""A JSON reply of unknown shape, without its secrets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from . import ini
from .utm_status import canonical_url

_LOGIN_KEY = re.compile(r"authori[sz]ation|credential|cookie|api.?key|m-key", re.IGNORECASE)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)")
_BARE_NAME = re.compile(r"[\w-]+")
_NAMING_KEYS = ("name", "key")


class Redactor:
    """Masks any part of `document`. A value that it labels as a secret is masked wherever else it occurs, too."""

    def __init__(self, document: Any) -> None:
        self._known = {secret for secret in _secrets(document) if len(secret) >= ini.SHORTEST_SECRET}

    def __call__(self, node: Any) -> Any:
        if isinstance(node, dict):
            return {self(key): ini.MASK if secret else self(node[key]) for key, secret in _children(node)}
        if isinstance(node, list):
            return [ini.MASK if secret else self(node[index]) for index, secret in _children(node)]
        if isinstance(node, str) and not canonical_url(node):
            return _LOGIN_IN_URL.sub(ini.MASK, ini.scrub(node, self._known))
        return node


def _names_secret(name: Any) -> bool:
    """A URL or a sentence is no name: a host may well be called token01."""
    if not isinstance(name, str) or not _BARE_NAME.fullmatch(name.replace(" ", "_").replace(".", "_")):
        return False
    return ini.is_secret(name.replace(" ", "_"), "") or bool(_LOGIN_KEY.search(name))


def _children(node: dict[str, Any] | list[Any]) -> Iterator[tuple[Any, bool]]:
    """Each key or index, and whether it holds a secret: {m_key: X}, {name: m_key, value: X} or [--m_key, X]."""
    if isinstance(node, list):
        for index in range(len(node)):
            yield index, index > 0 and _names_secret(node[index - 1]) and " " not in node[index - 1]
        return
    is_pair = any(_names_secret(value) for key, value in node.items() if key.lower() in _NAMING_KEYS)
    for key in node:
        yield key, _names_secret(key) or (is_pair and key.lower() == "value")


def _secrets(node: Any) -> Iterator[str]:
    if isinstance(node, (dict, list)):
        for key, secret in _children(node):
            if secret and isinstance(node[key], (str, int)) and not isinstance(node[key], bool):
                yield str(node[key])
            else:
                yield from _secrets(node[key])
