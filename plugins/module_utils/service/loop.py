"""The loop that every runtime shares: plan, apply, and roll back what fails."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Generic, TypeVar

from ..errors import TelemetryError
from . import folders
from .faults import Faults, concurrently
from .services import Step


@dataclass
class HostPlan:
    steps: list[Step] = field(default_factory=list)
    shared: dict[str, tuple[str, str]] = field(default_factory=dict)  # what else changes: its state before and after

    @property
    def changes(self) -> bool:
        return bool(self.shared) or any(step.changes for step in self.steps)

    @property
    def has_work(self) -> bool:
        return self.changes or any(step.prove for step in self.steps)


Plan = TypeVar("Plan", bound=HostPlan)
Failures = Mapping[str, TelemetryError]  # by the name of a service


class RolledBack(TelemetryError):
    """A change failed, and what was there before works again."""


class Runtime(abc.ABC, Generic[Plan]):
    """One way to run a host's services. A subclass makes a plan, which changes nothing, and passes it to `apply`."""

    def __init__(self, options: Mapping[str, Any], *, check_mode: bool) -> None:
        self.root = folders.checked_root(options["data_root"])
        self.faults = Faults()
        self.warnings: list[str] = []
        self._options = options
        self._check_mode = check_mode

    @abc.abstractmethod
    def _prepare(self, first: Plan) -> Plan:
        """Provides what the services run from, and plans again, since another run may have held the lock."""

    @abc.abstractmethod
    def _launch(self, step: Step, plan: Plan) -> None:
        """Carries out a step within `rolling_back`, and waits until the service works."""

    @abc.abstractmethod
    def _remove(self, step: Step, plan: Plan) -> None: ...

    @abc.abstractmethod
    def _finish(self, plan: Plan, failures: Failures) -> None:
        """Brings what the services share up to date."""

    @abc.abstractmethod
    def _report(self, plan: Plan, failures: Failures) -> dict[str, Any]:
        """The runtime's own part of the result."""

    def apply(self, plan: Plan) -> dict[str, Any]:
        if self._check_mode or not plan.has_work:
            return self.result(plan, {}, ready=not plan.has_work)
        with folders.locked(self.root, self._options["timeout"] + self._options["wait_timeout"]):
            plan = self._prepare(plan)
            launches = [step for step in plan.steps if step.action != "remove" and (step.changes or step.prove)]
            failures = _failures_of(self._launch, launches, plan)
            if failures:  # what is to be pruned may be all that still collects
                plan.steps = [_not_pruned(step) if step.action == "remove" else step for step in plan.steps]
            failures |= _failures_of(self._remove, [step for step in plan.steps if step.action == "remove"], plan)
            try:
                self._finish(plan, failures)
            except TelemetryError as error:
                failures["host"] = error
            result = self.result(plan, failures, ready=not failures)
        if faults := [str(error) for error in failures.values()]:
            raise TelemetryError("\n".join(faults), faults=faults, **result)
        return result

    def result(self, plan: Plan, failures: Failures, *, ready: bool) -> dict[str, Any]:
        before = {step.name: dict(step.before) for step in plan.steps if step.changes}
        after = {step.name: dict(step.after) for step in plan.steps if step.changes}
        for name, (old, new) in plan.shared.items():
            before[name], after[name] = {"state": old}, {"state": new}
        report = self._report(plan, failures)
        warnings = [*self.warnings, *(step.warning for step in plan.steps), *report.pop("warnings", [])]
        return {
            "changed": plan.changes or bool(rolled_back(failures)),
            "ready": ready,
            **report,
            "diff": {"before": before, "after": after},
            "warnings": list(dict.fromkeys(filter(None, warnings))),
        }


@contextlib.contextmanager
def rolling_back(name: str, go_back: Callable[[], str | None]) -> Iterator[None]:
    """After a failure, `go_back` says what works again, or returns None where there is nothing to go back to."""
    try:
        yield
    except TelemetryError as error:
        try:
            outcome = go_back()
        except TelemetryError as second:
            raise TelemetryError(f"{error}\nThe rollback of {name} failed too: {second}") from None
        raise (RolledBack(f"{error}\n{outcome}") if outcome else error) from None


def rolled_back(failures: Failures) -> list[str]:
    return [name for name, error in failures.items() if isinstance(error, RolledBack)]


def _failures_of(work: Callable[[Step, Plan], None], steps: Sequence[Step], plan: Plan) -> dict[str, TelemetryError]:
    """Does all steps at once. One that fails does not stop the others."""

    def attempt(step: Step) -> TelemetryError | None:
        try:
            work(step, plan)
        except TelemetryError as error:
            return error
        return None

    return {step.name: error for step, error in zip(steps, concurrently(attempt, steps)) if error}


def _not_pruned(step: Step) -> Step:
    return replace(step, action="keep", reasons=["it is pruned only when all listed ones work"], purge=False)
