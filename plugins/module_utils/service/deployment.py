"""Brings a host's services of one kind to the wanted state: read, validate, plan, apply, prove.

A host compiles every imported file on every call, so what only applying needs is imported where it is used.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Callable, TypeVar

from ..docker import boot, containers
from ..docker.engine import SDK_PACKAGE, Engine, SdkMissing
from ..docker.images import Image, ImageSource
from ..errors import TelemetryError
from . import data_dirs, folders
from .faults import Faults, concurrently
from .record import Original
from .services import Kind, Observed, Service, Step, plan
from .survey import Survey, Surveyor

T = TypeVar("T")
ROLES = ("ti", "utm")


class Deployment:
    """`faults` holds what the caller found wrong while it built the wanted services."""

    def __init__(self, kind: Kind, options: Mapping[str, Any], *, check_mode: bool) -> None:
        self.root = folders.checked_root(options["data_root"])
        self.faults = Faults()
        self.warnings: list[str] = []
        self._kind = kind
        self._options = options
        self._check_mode = check_mode
        self._wanted: dict[str, Service] = {}
        self._remove: Collection[int] = ()
        self._prune = False
        self._source: ImageSource | None = None

    def original(self, port: int) -> Original | None:
        """The container that a service on `port` would take its settings from."""
        with self.faults.caught():
            return self._first_reading.original(port) if self._first_reading else None
        return None

    def container(self, port: int) -> containers.Container | None:
        """Ours, under this data root."""
        return self._first_reading.container(port) if self._first_reading else None

    def converge(
        self, wanted: Sequence[Service], *, remove: Collection[int] = (), prune: bool = False
    ) -> dict[str, Any]:
        """`remove` holds the ports of the services to remove. `prune` adds all of ours that are not wanted."""
        self._wanted = {service.name: service for service in wanted}
        self._remove, self._prune = remove, prune
        if wanted and self._options["image"] and self._options["state"] != "rolled_back":
            with self.faults.caught():
                self._source = ImageSource(self._options)
        if wanted:
            with self.faults.caught():
                folders.check_writable(self.root)
        if self._engine is None or self._first_reading is None:
            self.faults.raise_any()
            return self._without_sdk()

        survey = self._survey(self._engine, self._first_reading)
        if self._check_mode and survey.image and survey.image.action == "pull":
            self.warnings.append(f"{survey.image.name} is not on the host. Check mode does not try to pull it.")
        if not survey.has_work:
            return self._result(survey, ready=True)
        lacks_archive = survey.image and survey.image.action == "load" and self._source and not self._source.path
        if lacks_archive and not self._check_mode:
            return {"archive_needed": True}  # the action plugin copies it, and calls again
        if not self._unless_sdk_missing(self._engine.load_sdk):
            self.faults.raise_any()
            return self._without_sdk()
        if self._check_mode:
            return self._result(survey, ready=False)
        with folders.locked(self.root, self._options["timeout"] + self._options["wait_timeout"]):
            return self._apply(self._engine, survey)

    @functools.cached_property
    def _engine(self) -> Engine | None:
        return self._unless_sdk_missing(lambda: Engine(self._options["docker_host"], self._options["timeout"]))

    def _unless_sdk_missing(self, get: Callable[[], T]) -> T | None:
        """None with no fault when only the SDK is missing, and the action plugin may install it."""
        with self.faults.caught():
            try:
                return get()
            except SdkMissing:
                if not self._options["install_packages"]:
                    raise
        return None

    @functools.cached_property
    def _first_reading(self) -> Surveyor | None:
        return self._reading(self._engine) if self._engine else None

    def _reading(self, engine: Engine) -> Surveyor:
        return Surveyor(engine, self._kind, self.root, self._options, self.faults)

    @functools.cached_property
    def _unit(self) -> boot.Unit | None:
        if self._options["state"] in ("staged", "rolled_back"):
            return None
        return boot.Unit(self._options["docker_host"], self.root)

    def _needs_unit(self, found: Mapping[str, containers.Container]) -> bool:
        ours = any(container.belongs_to(role, self.root) for container in found.values() for role in ROLES)
        return ours and bool(self._options["boot_unit"])

    def _without_sdk(self) -> dict[str, Any]:
        if not self._check_mode:
            raise TelemetryError(
                f"The Docker SDK cannot be imported. Install {SDK_PACKAGE}, and check that "
                "ansible_python_interpreter is the distribution's Python.",
                sdk_needed=True,
            )
        image = Image(self._source.given if self._source else "", None)
        survey = Survey(steps=[plan(service, Observed(), image) for service in self._wanted.values()])
        survey.steps += [Step(self._kind.name(port), port, None, "none") for port in self._remove]
        self.warnings.append(f"{SDK_PACKAGE} would be installed. Until then the plan assumes an empty engine.")
        return {**self._result(survey, ready=False), "changed": True, "packages": [SDK_PACKAGE]}

    def _survey(self, engine: Engine, reading: Surveyor) -> Survey:
        image = None
        if self._source:
            with self.faults.caught():
                image = self._source.find(engine)
        survey = reading.survey(self._wanted, image, self._remove, prune=self._prune)
        self.faults.raise_any()
        if self._unit:
            going = {step.name for step in survey.steps if step.action == "remove"}
            staying = {name: container for name, container in survey.found.items() if name not in going}
            present = bool(self._wanted and self._options["boot_unit"]) or self._needs_unit(staying)
            survey.unit_differs = self._unit.differs(present)
            self.warnings += self._unit.warnings(present)
        return survey

    def _apply(self, engine: Engine, first: Survey) -> dict[str, Any]:
        from ..docker import pins
        from .launch import RolledBack

        # Another run may have held the lock, and a new image's id is known only once it is there.
        image = self._source.find(engine) if self._source else None
        provided = image
        if self._source and image and image.action != "none":
            for name, seen in first.seen.items():  # the new image may take the tag of the one in use
                if seen.own_image:
                    pins.add(engine, name, str(seen.own_image.id))
            provided = self._source.provide(engine, image)
        survey = self._survey(engine, self._reading(engine))
        survey.image = image
        for container in survey.leftovers:
            containers.remove(engine, container.name, container.id)

        launches = [step for step in survey.steps if step.prove]
        failures = failures_of(lambda step: self._launch(engine, step, survey.seen[step.name], provided), launches)
        if failures:  # what is to be pruned may be all that still collects
            survey.steps = [not_pruned(step) if step.action == "remove" else step for step in survey.steps]
        removals = [step for step in survey.steps if step.action == "remove"]
        failures.update(failures_of(lambda step: self._take_away(engine, step, survey), removals))
        messages = [str(error) for error in failures.values()]
        if self._unit:
            try:
                self.warnings += self._unit.apply(self._needs_unit(containers.find(engine)))
            except TelemetryError as error:
                messages.append(str(error))

        result = self._result(survey, ready=not messages)
        if not messages:
            return result
        rolled_back = [name for name, error in failures.items() if isinstance(error, RolledBack)]
        result.update(changed=result["changed"] or bool(rolled_back), rolled_back=rolled_back)
        raise TelemetryError("\n".join(messages), faults=messages, **result)

    def _launch(self, engine: Engine, step: Step, seen: Observed, image: Image | None) -> None:
        from .launch import Launch

        limits = {name: self._options[name] for name in ("timeout", "wait_timeout", "load_timeout")}
        Launch(engine, self._wanted[step.name], **limits).apply(step, seen, image or seen.own_image or Image("", None))

    def _take_away(self, engine: Engine, step: Step, survey: Survey) -> None:
        from ..docker import pins

        if container := survey.found.get(step.name):
            containers.remove(engine, step.name, container.id)
            if step.name in containers.find(engine):
                raise TelemetryError(f"{step.name} is still there after its removal. Check the engine's log.")
        pins.keep_only(engine, step.name, ())
        folder = self._kind.folder(self.root, step.port)
        if step.purge:
            data_dirs.purge(folder)
        else:
            folder.update(current=None, previous=None, original=None)

    def _result(self, survey: Survey, *, ready: bool) -> dict[str, Any]:
        changing = [step for step in survey.steps if step.changes]
        before = {step.name: dict(step.before) for step in changing}
        after = {step.name: dict(step.after) for step in changing}
        if self._unit and survey.unit_differs:
            before[self._unit.name], after[self._unit.name] = {"state": "out of date"}, {"state": "as needed"}
        warnings = self.warnings + [step.warning for step in survey.steps if step.warning]
        return {
            "changed": survey.changes,
            "ready": ready,
            **self._kind.report(survey.steps),
            "image": survey.image and {"name": survey.image.name, "action": survey.image.action},
            "diff": {"before": before, "after": after},
            "warnings": list(dict.fromkeys(warnings)),
        }


def failures_of(work: Callable[[Step], None], steps: Sequence[Step]) -> dict[str, TelemetryError]:
    """Does all steps at once. One that fails does not stop the others."""

    def attempt(step: Step) -> TelemetryError | None:
        try:
            work(step)
        except TelemetryError as error:
            return error
        return None

    return {step.name: error for step, error in zip(steps, concurrently(attempt, steps)) if error}


def not_pruned(step: Step) -> Step:
    return replace(step, action="keep", reasons=["it is pruned only when all listed ones work"], purge=False)
