"""The option remote_write, as the operator's entries and the credentials that they refer to."""

from __future__ import annotations

import hashlib
from typing import Any

from ...errors import InvalidInput
from ...kube.client import Json
from .credentials import require_plain_url

SUBOPTIONS: dict[str, dict[str, Any]] = {
    "url": {"type": "str", "required": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "token": {"type": "str", "no_log": True},
    "basic_auth_secret": {"type": "str", "no_log": False},
    "token_secret": {"type": "str", "no_log": False},
    "spec": {"type": "dict"},
}
_INLINE = ("username", "password", "token")


def validate(endpoints: list[Json]) -> None:
    for number, endpoint in enumerate(endpoints, 1):
        subject = f"entry {number} of remote_write"
        require_plain_url(f"The url of {subject}", endpoint["url"])
        if bool(endpoint.get("username")) != bool(endpoint.get("password")):
            raise InvalidInput(f"Give {subject} both username and password, or neither.")
        kinds = [kind for kind in ("username", "token", "basic_auth_secret", "token_secret") if endpoint.get(kind)]
        if len(kinds) > 1:
            raise InvalidInput(f"Give {subject} one kind of credentials, not {' and '.join(kinds)}.")


def secret_texts(endpoints: list[Json]) -> dict[str, str]:
    return {
        _key(index, endpoint, part): endpoint[part]
        for index, endpoint in enumerate(endpoints)
        for part in _INLINE
        if endpoint.get(part)
    }


def referenced_secrets(endpoints: list[Json]) -> list[str]:
    return [e[kind] for e in endpoints for kind in ("basic_auth_secret", "token_secret") if e.get(kind)]


def entries(endpoints: list[Json], our_secret: str) -> list[Json]:
    return [_entry(index, endpoint, our_secret) for index, endpoint in enumerate(endpoints)]


def _entry(index: int, endpoint: Json, our_secret: str) -> Json:
    def reference(part: str, theirs: str) -> Json:
        if endpoint.get(theirs):
            return {"name": endpoint[theirs], "key": part}
        return {"name": our_secret, "key": _key(index, endpoint, part)}

    entry = {**(endpoint.get("spec") or {}), "url": endpoint["url"]}
    if endpoint.get("username") or endpoint.get("basic_auth_secret"):
        entry["basicAuth"] = {part: reference(part, "basic_auth_secret") for part in ("username", "password")}
    if endpoint.get("token") or endpoint.get("token_secret"):
        entry["authorization"] = {"credentials": reference("token", "token_secret")}
    return entry


def _key(index: int, endpoint: Json, part: str) -> str:
    """The Secret changes before the release. With the URL in the key, no endpoint gets another's login meanwhile."""
    return f"{index}-{hashlib.sha256(endpoint['url'].encode()).hexdigest()[:10]}-{part}"
