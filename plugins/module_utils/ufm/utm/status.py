"""UTM's /status reply. Its shape is not public, so instances are found by their URL, wherever they sit."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ...addresses import host_port
from ...errors import shortened

STATES = ("down", "initializing", "running", "paused", "restarting")
MAX_BYTES = 16 * 2**20
MAX_VALUES = 500_000
MAX_DEPTH = 64
MAX_NAME = 1024  # characters of a key or a group, which every member below it repeats

_URL = re.compile(r"https?://([\w.-]{1,254}|\[[0-9a-f:.]{1,45}\]):[0-9]{1,5}/?", re.IGNORECASE | re.ASCII)
_HISTORY = re.compile(r"(.*[_ -])?(events?|history|logs?)", re.IGNORECASE)
_COLLECTION = re.compile(
    r"(.*[_ -]|telemetry)?(groups|instances|servers|members|endpoints|sessions|tis|items|list)"
    r"|data|result|status|telemetry",
    re.IGNORECASE,
)


class Unreadable(Exception):
    """Why a reply cannot be taken as the list of UTM's members."""


@dataclass(frozen=True)
class Member:
    url: str
    group: str | None
    status: str
    fields: dict[str, Any] = field(default_factory=dict, compare=False)


def canonical_url(text: Any) -> str | None:
    """One spelling for each `http://host:port`; None for anything else."""
    if not isinstance(text, str) or not _URL.fullmatch(text.strip()):
        return None
    try:
        parts = urlsplit(text.strip())
        host, port = parts.hostname or "", parts.port
        if ":" in host:
            host = str(ipaddress.IPv6Address(host))
    except ValueError:
        return None
    return f"{parts.scheme}://{host_port(host, port)}" if host and port else None


def is_unmanaged_group(group: str | None) -> bool:
    return (group or "").lower() == "unmanaged"


def check_size(body: bytes) -> None:
    """For before a reply is parsed, which can take 25 times its size. A comma or a bracket counts as a value."""
    if len(body) > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES >> 20} MiB")
    if sum(map(body.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise Unreadable(f"it holds more than {MAX_VALUES:,} values")


def find_members(document: Any) -> dict[str, Member]:
    """Members by canonical URL. No members is believed only where the reply shows an empty collection."""
    _check_shape(document)
    found = list(_walk(document, None))
    empty = not found and _shows_nothing(document)
    if not found and not empty:
        raise Unreadable("it holds neither instances with a URL and a status, nor an empty list of them")
    members: dict[str, Member] = {}
    for member in found:
        first = members.setdefault(canonical_url(member.url) or member.url, member)
        if first.status != member.status:
            raise Unreadable(shortened(f"it gives {member.url} as both {first.status} and {member.status}"))
    return members


def _check_shape(node: Any, depth: int = 1) -> None:
    if not isinstance(node, (dict, list)):
        return
    if depth > MAX_DEPTH:
        raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(node, dict) and max(map(len, node), default=0) > MAX_NAME:
        raise Unreadable(f"it has a key of more than {MAX_NAME:,} characters")
    for child in node.values() if isinstance(node, dict) else node:
        _check_shape(child, depth + 1)


def _walk(node: Any, group: str | None) -> Iterator[Member]:
    if isinstance(node, list):
        for item in node:
            yield from _item(item, group)
    elif isinstance(node, dict):
        named = _text(node, "group", "groupname")
        for key, child in _current(node):
            if canonical_url(key):
                yield _member(key, child, named or group)
            elif _COLLECTION.fullmatch(key):
                yield from _collection(child, named or group)
            else:
                yield from _record_or_walk(child, named or group or key, group)


def _collection(node: Any, group: str | None) -> Iterator[Member]:
    """Under a key such as `groups` or `instances`, the keys are groups' names or instances' ids."""
    if not isinstance(node, dict):
        yield from _walk(node, group)
        return
    for key, child in node.items():
        if canonical_url(key):
            yield _member(key, child, group)
        elif _own_url(child):
            yield from _item(child, group)
        elif not _HISTORY.fullmatch(key):
            yield from _collection(child, group if _COLLECTION.fullmatch(key) else key)


def _item(node: Any, group: str | None) -> Iterator[Member]:
    """An element of a collection. With a URL of its own it is an instance, and must have a status."""
    url = _own_url(node)
    if url:
        yield _member(url, node, group)
        return
    nested = list(_walk(node, _text(node, "name") or group))
    if not nested and isinstance(node, dict) and "port" in map(_plain, node) and _status(node) in STATES:
        raise Unreadable("it lists an instance without a URL")
    yield from nested


def _record_or_walk(node: Any, inner_group: str | None, group: str | None) -> Iterator[Member]:
    """Outside a collection, a URL may be UTM's own or UFM's. Only a TI's status makes it an instance."""
    url = _own_url(node)
    nested = list(_walk(node, _text(node, "name") or inner_group))
    if url and not nested and _status(node) in STATES:
        yield _member(url, node, group)
    yield from nested


def _current(node: dict[str, Any]) -> list[tuple[str, Any]]:
    """Events name instances that are long gone."""
    return [(key, child) for key, child in node.items() if not _HISTORY.fullmatch(key)]


def _member(url: str, record: Any, group: str | None) -> Member:
    status = _status(record)
    if status is None:
        raise Unreadable(f"it names {url.strip()} without a status")
    fields = record if isinstance(record, dict) else {}
    group = _text(record, "group", "groupname") or group or None  # an empty key names no group either
    if len(group or "") > MAX_NAME:
        raise Unreadable(f"it has a group name of more than {MAX_NAME:,} characters")
    return Member(url.strip(), group, status, fields)


def _plain(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())


def _text(node: Any, *names: str) -> str | None:
    if not isinstance(node, dict):
        return None
    return next((value for key, value in node.items() if _plain(key) in names and isinstance(value, str)), None)


def _own_url(node: Any) -> str | None:
    if not isinstance(node, dict):
        return None
    urls = {_plain(key): value for key, value in node.items() if canonical_url(value)}
    return urls.get("url") or next(iter(urls.values()), None)


def _status(record: Any) -> str | None:
    """The word under `status` or `state`; else a known state in any field but a name, or one level down."""
    if isinstance(record, str):
        return record.strip().lower() or None
    if not isinstance(record, dict):
        return None
    levels = [record, *(value for value in record.values() if isinstance(value, dict))]
    named = [_status(_text(level, name)) for level in levels for name in ("status", "state")]
    texts = {key: value for key, value in record.items() if isinstance(value, str) and value.strip().lower() in STATES}
    others = [_status(value) for key, value in texts.items() if _plain(key) not in ("group", "groupname", "name")]
    return next((word for word in (*named, *others) if word in STATES), None) or next(filter(None, named), None)


def _shows_nothing(node: Any) -> bool:
    """True for an empty collection, or for groups of them, beside nothing that could be instances or an error."""
    if isinstance(node, list):
        return all(map(_shows_nothing, node))
    if not isinstance(node, dict):
        return False
    verdicts = []
    for key, child in _current(node):
        verdict = _shows_nothing(child)
        if _plain(key) in ("error", "errors"):
            if child:
                return False
            continue
        could_hold_instances = isinstance(child, list) or (isinstance(child, dict) and _COLLECTION.fullmatch(key))
        if could_hold_instances and not verdict:
            return False
        verdicts.append(verdict)
    return not node or any(verdicts)
