"""Says in a failed task's result which service is at fault, so that nobody has to read that from the message."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from .errors import TelemetryError, TimedOut, Unreachable


@contextlib.contextmanager
def blaming(service: str, **result: str) -> Iterator[None]:
    """Sets `cause` to SERVICE_down or SERVICE_refused, unless something further in has set it."""
    try:
        yield
    except TelemetryError as error:
        how = "down" if isinstance(error, (Unreachable, TimedOut)) else "refused"
        error.result = {"cause": f"{service}_{how}", **result, **error.result}
        raise
