"""Time limits: on one blocking call, and on a state that has to come about."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Callable, TypeVar

from .errors import NotYet, TimedOut, Unreachable

T = TypeVar("T")


def wait_for(probe: Callable[[], T], *, timeout: float, what: str, remedy: str = "", interval: float = 2.0) -> T:
    """Return probe()'s result once it stops raising NotYet. It runs at least once; pauses grow to `interval`."""
    deadline = time.monotonic() + timeout
    pause = min(0.1, interval)
    while True:
        try:
            return probe()
        except NotYet as last:
            left = deadline - time.monotonic()
            if left <= 0:
                message = f"Gave up after {timeout:g} s of waiting for {what}. {last} {remedy}"
                raise TimedOut(message.strip(), **last.result) from None
        time.sleep(min(pause, left))
        pause = min(pause * 1.5, interval)


def within(seconds: float, call: Callable[[], T], *, late: str) -> T:
    """Return call()'s result, or raise Unreachable(late).

    Socket time-outs bound one read, not name resolution or a reply that trickles in. A call that overruns is left
    behind on a daemon thread.
    """
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome.done():
        raise Unreachable(late)
    return outcome.result()


def each_within(seconds: float, pieces: Iterator[bytes], *, late: str) -> Iterator[bytes]:
    """`within` for a stream: the limit is on all of its pieces together."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        piece = within(left, lambda: next(pieces, None), late=late)
        if piece is None:
            return
        yield piece
    raise Unreachable(late)
