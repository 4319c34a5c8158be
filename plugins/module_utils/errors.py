"""The collection's errors. Every message names the object, the cause and the remedy."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any


class TelemetryError(Exception):
    """A failure to show as it is. `result` joins the task's result, as `changed=True` does after a partial apply."""

    def __init__(self, message: str, **result: Any) -> None:
        super().__init__(message)
        self.result = result


class InvalidInput(TelemetryError):
    """What the user gave cannot be used. Nothing has been changed."""


class NotYet(TelemetryError):
    """A state that may pass by itself, so `wait_for` tries again."""


class Unreachable(NotYet):
    """A service gave no usable reply: refused, timed out, cut off or overloaded."""


class TimedOut(TelemetryError):
    """A wait ran out."""


def require_library(name: str, import_error: ImportError | None, remedy: str = "") -> None:
    """Report a guarded import's failure at the point of use."""
    if import_error is not None:
        remedy = remedy or "Install the collection's requirements.txt for that Python."
        raise TelemetryError(
            f"The Python library {name} cannot be imported by {sys.executable} ({import_error}). {remedy}"
        )


def listing(names: Sequence[str], limit: int = 20) -> str:
    """Names for a message, which stays readable for a whole fleet."""
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def shortened(text: str, limit: int = 500) -> str:
    """Text that quotes an input, fit for a message whatever the input's length and characters."""
    shown = "".join(character if character.isprintable() else "?" for character in text[:limit])
    return shown if len(text) <= limit else f"{shown}..."


def root_cause(error: BaseException) -> str:
    """The innermost reason, such as "Connection refused", without the wrappers that HTTP libraries add."""
    for _ in range(10):
        # urllib3 1 reads every reply while it handles a TypeError of its own.
        context = None if isinstance(error.__context__, TypeError) else error.__context__
        nested = (getattr(error, "reason", None), error.__cause__, *error.args, context)
        inner = next((item for item in nested if isinstance(item, BaseException)), None)
        if inner is None:
            break
        error = inner
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
