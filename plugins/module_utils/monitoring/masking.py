"""Which chart values may be secrets. The chart has no schema, so this goes by names and shapes, and errs to hiding."""

from __future__ import annotations

import re
from typing import Any

HIDDEN = "(hidden)"
HIDDEN_AND_CHANGED = "(hidden, changed)"
_SHORTEST_BLANKED = 6  # blanking a "1" or a "false" would garble the whole run's output

_SECRET_NAME = re.compile(
    r"pass|pwd|secret|token|credential|bearer|auth|header|cookie|private|.key$|key_?id|url$|uri$|dsn$"
    r"|^env$|^(string|secure.*)?data$|^value$|connection_?string",
    re.IGNORECASE,
)
# These name or describe a secret. Their values are common words, which Ansible would blank in every message.
_PLAIN_NAME = re.compile(
    r"name|key|type|kind|apiVersion|(existing|config)Secret|secretName|(user|password|topology)Key"
    r"|imagePullSecrets|externalUrl"
)
_SECRET_TEXT = re.compile(r"\n|://[^/]*@|(pass|secret|token|key)\w*\"?\s*[=:]", re.IGNORECASE)


def _is_secret(name: str, within_secret: bool) -> bool:
    return not _PLAIN_NAME.fullmatch(name) and (within_secret or bool(_SECRET_NAME.search(name)))


def _hides(leaf: Any, secret: bool) -> bool:
    if leaf is None or leaf == "" or isinstance(leaf, bool):
        return False
    return secret or bool(_SECRET_TEXT.search(str(leaf)))


def masked(value: Any, previous: Any = None, secret: bool = False) -> Any:
    """`value` for a diff. A secret that differs from its place in `previous` is marked as changed."""
    if isinstance(value, dict):
        old = previous if isinstance(previous, dict) else {}
        return {key: masked(item, old.get(key), _is_secret(key, secret)) for key, item in value.items()}
    if isinstance(value, list):
        old = dict(enumerate(previous)) if isinstance(previous, list) else {}
        return [masked(item, old.get(index), secret) for index, item in enumerate(value)]
    if _hides(value, secret):
        return HIDDEN if previous in (None, value) else HIDDEN_AND_CHANGED
    return value


def secrets(value: Any, secret: bool = False) -> set[str]:
    """The texts for Ansible to blank wherever they occur."""
    if isinstance(value, dict):
        return {text for key, item in value.items() for text in secrets(item, _is_secret(key, secret))}
    if isinstance(value, list):
        return {text for item in value for text in secrets(item, secret)}
    return {str(value)} if _hides(value, secret) and len(str(value)) >= _SHORTEST_BLANKED else set()
