"""Carries out one service's step: init, edit, start and prove."""

from __future__ import annotations

from dataclasses import replace

from ..errors import NotYet, TelemetryError
from ..waiting import wait_for
from . import containers, ini
from .engine import Engine
from .folders import Record
from .services import Observed, Service, Step

INIT_ROLE = "init"
CRASH_LOOP = 3  # restarts during one wait


def init_name(name: str) -> str:
    return f"{name}-init"


class Launch:
    def __init__(self, engine: Engine, service: Service, image: str, *, timeout: float, wait_timeout: float) -> None:
        self._engine = engine
        self._service = service
        self._folder = service.folder
        self._image = image
        self._timeout = timeout
        self._wait_timeout = wait_timeout

    def apply(self, step: Step, seen: Observed) -> None:
        self._folder.create()
        kept = None if step.action == "recreate" else seen.container
        container_id = kept.id if kept else self._replace(seen)
        if step.action != "none":
            containers.start(self._engine, step.name, container_id)
        self._prove(container_id)
        self._folder.write_record(Record(proven=container_id))

    def _replace(self, seen: Observed) -> str:
        """The old container goes last, so that it keeps working if anything before fails."""
        service, old = self._service, seen.container
        record = replace(seen.record, outdated=old.id if old else None)
        current = seen.ini_text or self._initialize(record)
        text = service.edit(current)
        if text != current:
            self._folder.write_record(replace(record, initializing=False))
            self._folder.write_ini(text)
        if old:
            containers.remove(self._engine, old.name, old.id)
        host_config = {**service.host_config, "Binds": self._folder.binds + service.host_config["Binds"]}
        config = {"Image": self._image, "HostConfig": host_config}
        return containers.create(self._engine, service.name, service.labels(text), config)

    def _initialize(self, record: Record) -> str:
        service, name = self._service, init_name(self._service.name)
        self._folder.write_record(replace(record, initializing=True))
        self._folder.discard_ini()
        host_config = {key: service.host_config[key] for key in ("NetworkMode", "Devices", "LogConfig")}
        host_config["Binds"] = self._folder.binds + service.host_config["Binds"]
        config = {"Image": self._image, "Cmd": list(service.init_command), "HostConfig": host_config}
        container_id = containers.create(self._engine, name, {"role": INIT_ROLE, "data-root": service.root}, config)
        remedy = "Check that the image is the right one, and init_command."
        try:
            containers.start(self._engine, name, container_id)
            code = containers.wait_for_exit(self._engine, name, container_id, self._timeout)
            if code != 0:
                raise TelemetryError(f"{name} exited with status {code}. {remedy}")
            self._folder.write_record(replace(record, initializing=False))
            text = self._folder.read_ini()
            if text is None:
                raise TelemetryError(f"{name} did not write {self._folder.ini_path}. {remedy}")
            return text
        except TelemetryError as error:
            raise self._with_log(error, container_id) from None
        finally:
            containers.remove(self._engine, name, container_id)

    def _prove(self, container_id: str) -> None:
        service = self._service
        restarts = containers.vitals(self._engine, container_id).restarts

        def look() -> None:
            problem = service.ask().problem
            now = containers.vitals(self._engine, container_id)
            if now.state in ("exited", "dead") or now.restarts - restarts >= CRASH_LOOP:
                raise TelemetryError(f"{service.name} keeps exiting. Check its image and settings, and run again.")
            if problem or now.state != "running":
                raise NotYet(problem or f"The container is {now.state}.")

        what = f"{service.name} to {service.kind.goal}"
        remedy = "Check its log. If it is only slow to start, raise wait_timeout."
        try:
            wait_for(look, timeout=self._wait_timeout, what=what, remedy=remedy, interval=1)
        except TelemetryError as error:
            raise self._with_log(error, container_id) from None

    def _with_log(self, error: TelemetryError, container_id: str) -> TelemetryError:
        stored = ini.values(self._folder.read_ini() or "").items()
        known = ini.secrets([*stored, *((setting.key, setting.value) for setting in self._service.settings)])
        log = ini.scrub(containers.last_lines(self._engine, container_id), known)
        return TelemetryError(ini.scrub(f"{error} Its log ends with:\n", known) + log[-4000:])
