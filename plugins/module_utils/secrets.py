"""What may be a secret, and how it is kept out of what is shown.

Settings, chart values, kubeconfigs and other programs' replies have no schema that marks their secrets. So this goes by
names and shapes, and errs on the side of hiding.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

MASK = "********"
CHANGED = f"{MASK} (changed)"
SHORTEST = 4  # masking "0" wherever it occurs would garble every message
SHORTEST_FOR_ANSIBLE = 6  # it masks a word in all that the run prints, and "admin" or "false" is in much of that

_WORD = r"pass|pwd|psw|(?<![a-z])pw(?![a-z])|secret|token|cred|bearer|auth|cookie|key|login|signature|community"
_SECRET_NAME = re.compile(
    rf"{_WORD}|header|private|licen[cs]e|salt|dsn$|connection_?string|^env$|env_?vars$|^(string|secure\w*)data$|^value$",
    re.IGNORECASE,
)
_ADDRESS_NAME = re.compile(r"ur[li]s?$|hook|endpoint", re.IGNORECASE)
# These name or describe a secret, or say where its file is.
_PLAIN_NAME = re.compile(
    r"name|key|type|kind|apiVersion|(existing|config)Secret|secretName|(user|password|topology)Key|imagePullSecrets"
    r"|externalUrl|tokenFile|client-key|certificate-authority"
)
_PLAIN_ADDRESS = re.compile(r"\w+://[\w.:\[\]%-]+/?")
# A label is tried once, from the start of its word. What follows :// is a host, which may well be called token01.
_LABELLED = re.compile(
    rf"""(?<![\w.-])(?<!//)(
        (?=[\w.-]*?(?:{_WORD})) (?: [\w.-]+["']?[ \t]*[=:][ \t]* | -[\w.-]+[ \t]+(?!-) ) (?:(?:basic|bearer)[ \t]+)?
        | bearer[ \t]+
    ) ("[^"\n]+"|'[^'\n]+'|\S+)""",
    re.IGNORECASE | re.VERBOSE,
)
_OPAQUE = re.compile(r"[A-Za-z0-9]{24,}")


def without(known: Collection[str], value: Any) -> Any:
    """Text, or a result with text in it, without these secrets, also as JSON and URLs spell them."""
    if not known:
        return value
    if isinstance(value, dict):
        return {key: without(known, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [without(known, item) for item in value]
    if isinstance(value, str):
        for spelling in _spellings(known):
            value = value.replace(spelling, MASK)
    return value


def _spellings(known: Collection[str]) -> list[str]:
    """The longest goes first, since one secret may hold another."""
    spelt = ((text, json.dumps(text)[1:-1], quote(text, safe="", errors="replace"), unquote(text)) for text in known)
    return sorted({spelling for each in spelt for spelling in each if spelling}, key=len, reverse=True)


def scrub(text: str, known: Collection[str] = ()) -> str:
    """Foreign text, such as a log, without the known secrets, labelled ones, and the logins and queries of URLs."""
    text = re.sub(r"\S+", lambda word: _scrub_word(word[0]), without(known, text))
    return _LABELLED.sub(rf"\1{MASK}", text)


def _scrub_word(word: str) -> str:
    before, scheme, rest = word.partition("://")
    if scheme:
        return before + shown_address(scheme + rest)
    login, _, host = word.rpartition("@")
    return f"{MASK}@{host}" if ":" in login and not host.startswith("sha256:") else word


def in_address(address: str) -> set[str]:
    """Its login and its query. No parser is asked, since a mistyped address is the one that gets quoted."""
    login = re.sub(r"^\s*[\w+.-]*://", "", address).rpartition("@")[0]
    is_user_name = address.startswith("ssh://") and ":" not in login
    parts = ("" if is_user_name else login, address.partition("?")[2])
    return {part for part in parts if len(part) >= SHORTEST or ":" in part}


def shown_address(address: str) -> str:
    return without(in_address(address), address)


def find(value: Any, shortest: int = SHORTEST) -> set[str]:
    """The secrets in a structure, to take out of other text: each whole, and the part that a log would quote."""
    found = set()
    for text in _secret_leaves(value, "", False):
        found |= {text, *(match[2].strip("\"'") for match in _LABELLED.finditer(text))}
        for word in text.split():
            for part in in_address(word) if "://" in word or "@" in word else ():
                found |= {part, part.partition(":")[2]}
    return {text for text in found if len(text) >= shortest}


def _secret_leaves(node: Any, name: str, secret: bool) -> Iterator[str]:
    if isinstance(node, (Mapping, list, tuple)):
        for key, inner_name, inner_secret in _children(node, name, secret):
            yield from _secret_leaves(node[key], inner_name, inner_secret)
    elif _hides(node, name, secret):
        yield str(node)


def masked(value: Any, previous: Any = None, known: Collection[str] = ()) -> Any:
    """A structure for a diff or a result. A secret that differs from its place in `previous` is marked as changed.

    A value that holds one of the `known` secrets is hidden too.
    """
    spellings = _spellings(known)

    def shown(node: Any, old: Any, name: str, secret: bool) -> Any:
        if isinstance(node, (Mapping, list, tuple)):
            olds = dict(enumerate(old)) if isinstance(old, list) else old if isinstance(old, Mapping) else {}
            children = _children(node, name, secret)
            inner = {key: shown(node[key], olds.get(key), label, hide) for key, label, hide in children}
            if isinstance(node, Mapping):
                return {scrub(key) if "@" in str(key) else key: item for key, item in inner.items()}
            return list(inner.values())
        repeats = isinstance(node, str) and not _PLAIN_ADDRESS.fullmatch(node) and any(s in node for s in spellings)
        if repeats or _hides(node, name, secret):
            return MASK if old in (None, node) else CHANGED
        return node

    return shown(value, previous, "", False)


def _children(node: Any, name: str, secret: bool) -> Iterator[tuple[Any, str, bool]]:
    """Each key or index, its name, and whether it holds a secret: {m_key: X}, [--m_key, X], a Secret's data."""
    if isinstance(node, Mapping):
        is_data = name == "data" and not any(isinstance(item, (Mapping, list)) for item in node.values())
        for key in node:
            yield key, str(key), is_data or (not _PLAIN_NAME.fullmatch(str(key)) and (secret or _names_secret(key)))
        return
    for index, item in enumerate(node):
        flag = node[index - 1] if index else None
        follows_flag = isinstance(flag, str) and re.fullmatch(r"[\w.-]+", flag) and _names_secret(flag)
        yield index, name, secret or (bool(follows_flag) and not str(item).startswith("-"))


def _names_secret(name: Any) -> bool:
    is_address = re.search(r"://|:\d+$", str(name))
    return not is_address and bool(_SECRET_NAME.search(str(name)))


def _hides(leaf: Any, name: str, secret: bool) -> bool:
    if leaf is None or leaf == "" or isinstance(leaf, bool):
        return False
    text = str(leaf)
    if secret:
        return True
    if _PLAIN_ADDRESS.fullmatch(text):
        return False
    if "\n" in text or scrub(text) != text:
        return True
    if _PLAIN_NAME.fullmatch(name):
        return False
    has_path = "://" in text and _ADDRESS_NAME.search(name)  # a webhook's path is its password
    return bool(has_path) or any(not run.isalpha() and not run.isdecimal() for run in _OPAQUE.findall(text))
