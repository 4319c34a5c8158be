"""Takes the release from one revision to the next, beside other runs and after killed ones."""

from __future__ import annotations

import contextlib
import math
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Callable

from ...errors import NotYet, TelemetryError, TimedOut, Unreachable
from ...kube.client import MANAGED_BY, Json, Kube
from ...waiting import wait_for
from ..objects import Stack
from . import history
from .helm import Helm
from .helm_errors import ReleaseBusy
from .history import History, Revision

_WAITS = 3  # Helm's time limit applies to each hook Job, and the chart has up to three
_MARGIN = 300  # seconds for Helm's requests, and for a clock that differs from the API server's


def longest_run(revision: Revision, helm_timeout: float) -> float:
    """Seconds after which no Helm of ours can still be at work, even one that has outlived its task."""
    recorded = revision.labels.get(history.HELM_TIMEOUT, "")
    return _WAITS * max(helm_timeout, int(recorded) if recorded.isdigit() else 0) + _MARGIN


def way_out(revision: Revision, helm_timeout: float) -> str:
    remedy = "If no Helm is running, run again with recover set to true (monitoring_recover), which keeps the volumes."
    if not revision.ours:
        return remedy
    minutes = math.ceil((longest_run(revision, helm_timeout) - revision.idle) / 60)
    return f"{remedy} A run in {minutes} min or later recovers it unasked."


@dataclass(frozen=True)
class Driver:
    kube: Kube
    helm: Helm
    stack: Stack
    timeout: float

    @cached_property
    def history(self) -> History:
        return History(self.kube, self.helm, self.stack)

    def read(self) -> list[Revision]:
        return self.history.read()

    def wait_for_turn(self, given_up: Revision | None) -> list[Revision]:
        """The history, once no Helm can be at work on it. `given_up` is a revision whose Helm the user says is gone."""

        def look() -> list[Revision]:
            revisions = self.read()
            last = history.latest(revisions)
            if last is None or not last.unfinished or last == given_up:
                return revisions
            old = last.idle > longest_run(last, self.timeout)
            if old and last.ours:
                return revisions
            raise (TelemetryError if old else NotYet)(
                f"The {self.stack} has been {last.status} at revision {last.number} for {last.idle:.0f} s: "
                f"another Helm is at work on it, or was killed. {way_out(last, self.timeout)}"
            )

        return wait_for(look, timeout=self.timeout, what="another Helm to finish")

    def recover(self, revisions: list[Revision]) -> list[str]:
        """Undo what a failed or killed Helm left half done, and return warnings.

        An upgrade would not: it compares with the last deployed revision, and so leaves the other's changes in place.
        """
        last, target = history.latest(revisions), history.fallback(revisions)
        warnings = []
        if last and last.unfinished:
            history.unlock(self.kube, self.stack, last)
            warnings.append(f"The {self.stack} was left {last.status} at revision {last.number}, and is recovered.")
        if target:
            try:
                self.roll_back(target)
            except ReleaseBusy:
                raise
            except TelemetryError as error:  # the upgrade may be what mends it
                warnings.append(str(error))
        return warnings

    def deploy(self, archive: Path, values: Json, digest: str) -> None:
        """A failed upgrade is rolled back. A failed install stays, for the next run to finish."""
        attempt = uuid.uuid4().hex
        labels = {
            **MANAGED_BY,
            history.ATTEMPT: attempt,
            history.CHART_DIGEST: digest,
            history.HELM_TIMEOUT: str(math.ceil(self.timeout)),
        }

        def is_mine(revision: Revision) -> bool:
            return revision.labels.get(history.ATTEMPT) == attempt

        try:
            self._persist(lambda: self.helm.deploy(archive, values, labels, self.timeout), is_mine)
        except ReleaseBusy:
            raise
        except TelemetryError as error:
            with contextlib.suppress(TimedOut):  # the API server is still away, so the next run goes back
                revisions = self.read()
                target = history.fallback(revisions)
                if target and is_mine(revisions[-1]):
                    raise self.go_back(target, error) from None
            raise

    def go_back(self, target: int, cause: TelemetryError) -> TelemetryError:
        """Roll back, and return the error that tells the whole story."""
        try:
            self.roll_back(target)
        except TelemetryError as error:
            return TelemetryError(f"{cause} Going back to revision {target} failed too. {error}")
        return TelemetryError(f"{cause} The release was rolled back to revision {target}.", rolled_back_to=target)

    def roll_back(self, target: int) -> None:
        self._persist(
            lambda: self.helm.roll_back(target, self.timeout),
            lambda revision: revision.description == f"Rollback to {target}",
        )

    def uninstall(self) -> None:
        def uninstall_what_is_left() -> None:
            if self.read():
                self.helm.uninstall(self.timeout)

        self._persist(uninstall_what_is_left, lambda revision: revision.status == "uninstalling")

    def _persist(self, operation: Callable[[], None], is_mine: Callable[[Revision], bool]) -> None:
        """Repeat `operation` while the API server drops it, and never leave the release locked by our own Helm."""
        started = False

        def unlock_mine() -> bool:
            with _outage_is_temporary():
                last = history.latest(self.read())
                if not (last and last.unfinished and is_mine(last)):
                    return False
                history.unlock(self.kube, self.stack, last)
                return True

        def attempt() -> None:
            nonlocal started
            if started:
                unlock_mine()
            started = True
            operation()
            if unlock_mine():  # Helm does not fail on that
                raise Unreachable("Helm could not record its result.")

        try:
            wait_for(attempt, timeout=self.timeout, what="the API server to serve Helm", interval=10)
        except ReleaseBusy:
            raise
        except TelemetryError:
            with contextlib.suppress(TelemetryError):
                unlock_mine()
            raise


@contextlib.contextmanager
def _outage_is_temporary() -> Iterator[None]:
    """A restart may outlast one request's time limit and still end within Helm's."""
    try:
        yield
    except TimedOut as error:
        raise Unreachable(str(error)) from None
