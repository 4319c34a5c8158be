"""Waits until a container is seen to work, and explains why it does not."""

from __future__ import annotations

from typing import Callable

from .. import secrets
from ..docker import containers
from ..docker.engine import Engine
from ..errors import NotYet, TelemetryError
from ..host import disk
from ..waiting import wait_for
from . import ini
from .services import Probe, Service

CRASH_LOOP = 3  # restarts during one wait


def prove(engine: Engine, service: Service, container_id: str, ask: Callable[[], Probe], timeout: float) -> None:
    restarts: int | None = None  # at the first look

    def look() -> None:
        nonlocal restarts
        problem = ask().problem
        now = containers.vitals(engine, container_id)
        restarts = now.restarts if restarts is None else restarts
        if now.state in ("exited", "dead") or now.restarts - restarts >= CRASH_LOOP:
            raise TelemetryError(f"{service.name} keeps exiting. Check its image and settings, and run again.")
        if problem or now.state != "running":
            raise NotYet(problem or f"The container is {now.state}.")

    what = f"{service.name} to {service.kind.goal}"
    remedy = "Check its log. If it is only slow to start, raise wait_timeout."
    try:
        wait_for(look, timeout=timeout, what=what, remedy=remedy, interval=1)
    except TelemetryError as error:
        raise with_log(engine, service, container_id, error) from None


def with_log(engine: Engine, service: Service, container_id: str, error: TelemetryError) -> TelemetryError:
    record = service.folder.read_record()
    texts = [kept.ini_text for kept in (record.current, record.previous, record.original) if kept]
    given = [{setting.key: setting.value} for setting in service.settings]
    known = secrets.find([given, record.environment]) | ini.secrets_in(service.folder.read_ini() or "", *texts)
    log = secrets.scrub(containers.last_lines(engine, container_id), known)
    # A program need not say that its disk is full.
    places = dict.fromkeys(map(str, (service.folder.path, service.folder.place("data", service.data_dir))))
    full = disk.shortages([disk.Need(place, disk.MB, service.name, "move that folder") for place in places])
    return TelemetryError(secrets.scrub(" ".join([*full, f"{error} Its log ends with:\n"]), known) + log[-4000:])
