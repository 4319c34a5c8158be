"""Takes secrets out of what is shown. Which values are secrets is each domain's knowledge, apart from an address's."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

MASK = "********"
SHORTEST_SECRET = 4  # masking "0" wherever it occurs would garble every message


def without(secrets: Collection[str], value: Any) -> Any:
    """Text, or a result with text in it. The longest goes first, since one secret may hold another."""
    if not secrets:
        return value
    if isinstance(value, dict):
        return {key: without(secrets, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [without(secrets, item) for item in value]
    if isinstance(value, str):
        for secret in sorted(secrets, key=len, reverse=True):
            value = value.replace(secret, MASK)
    return value


def in_address(address: str) -> set[str]:
    """Its login and its query. No parser is asked, since a mistyped address is the one that gets quoted."""
    login = re.sub(r"^\s*[\w+.-]+://", "", address).rpartition("@")[0]
    is_user_name = address.startswith("ssh://") and ":" not in login
    parts = ("" if is_user_name else login, address.partition("?")[2])
    return {part for part in parts if len(part) >= SHORTEST_SECRET}


def shown_address(address: str) -> str:
    return without(in_address(address), address)
