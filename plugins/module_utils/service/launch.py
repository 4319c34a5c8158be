"""Carries out one service's step, and goes back to what worked when that fails.

The record is written before the change that it describes, so the next run can go on, or back, from any point.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Callable

from ..docker import containers, pins
from ..docker.engine import Engine
from ..docker.images import Image
from . import adoption, data_dirs
from .initialization import initialize
from .loop import rolling_back
from .proof import prove
from .record import Original, Release
from .services import Observed, Probe, Service, Step


class Launch:
    def __init__(self, engine: Engine, service: Service, options: Mapping[str, Any]) -> None:
        self._engine = engine
        self._service = service
        self._folder = service.folder
        self._options = options

    def apply(self, step: Step, seen: Observed, image: Image) -> None:
        self._folder.create()
        if seen.record.original and not seen.record.is_adopting:
            adoption.finish(self._engine, self._service, seen.record.original)
        if step.action == "roll_back":
            if seen.probe and seen.record.current:
                self._service.before_replace()
            self._folder.update(current=None)
            self._go_back(seen.original)
            return
        known = seen.record.current
        if known and seen.container and known.container == seen.container.id and step.action in ("none", "start"):
            release = self._as_it_runs(known, seen)  # it has worked, so a failure now is no reason to go further back
            if step.action == "start":
                containers.start(self._engine, step.name, release.container)
            self._prove(release.container, self._ask_as(release.labels))
        else:
            with rolling_back(step.name, self._undo):
                release = self._go_forward(step, seen, image)
        self._record_proven(release)

    def _go_forward(self, step: Step, seen: Observed, image: Image) -> Release:
        if seen.container and step.action in ("none", "start"):
            release = replace(self._wanted(image, seen.ini_text or ""), container=seen.container.id)
        else:
            release = self._adopt(seen, seen.original, image) if seen.original else self._replace(seen, image)
        if step.action != "none":
            containers.start(self._engine, step.name, release.container)
        self._prove(release.container, self._service.ask)
        return release

    def _as_it_runs(self, release: Release, seen: Observed) -> Release:
        """With the edits of its ini that the container has read by itself."""
        is_live = self._service.kind.reloads_ini and seen.record.outdated != release.container
        return replace(release, ini_text=seen.ini_text) if is_live and seen.ini_text else release

    def _replace(self, seen: Observed, image: Image) -> Release:
        """The old container goes last, so that it keeps working if anything before fails."""
        service, old, working = self._service, seen.container, seen.record.current
        if old and working and working.container == old.id:
            working = self._as_it_runs(working, seen)
        if working and working.ini_text:
            record = self._folder.update(current=None, previous=working)
            pins.keep_only(self._engine, service.name, record.image_ids)
        if seen.probe:
            service.before_replace()
        data_dirs.prepare(self._folder, service.data_dir)
        self._folder.update(outdated=old.id if old else None)
        text = seen.ini_text or initialize(self._engine, service, self._reference(image), self._options["timeout"])
        text = service.edit(text)
        self._folder.ensure_ini(text)
        if old:
            containers.remove(self._engine, old.name, old.id)
        return self._create(self._wanted(image, text))

    def _adopt(self, seen: Observed, original: Original, image: Image) -> Release:
        service = self._service
        if seen.container:
            containers.remove(self._engine, service.name, seen.container.id)
        adoption.begin(self._engine, service, original, self._options["load_timeout"])
        if containers.state_of(self._engine, original.id) == "running":
            service.before_replace()
        adoption.stop(self._engine, service, original)
        text = service.edit(original.ini_text)
        self._folder.write_ini(text)
        self._folder.update(initializing=False)
        return self._create(self._wanted(image, text))

    def _wanted(self, image: Image, text: str) -> Release:
        service, record = self._service, self._folder.read_record()
        binds = self._folder.binds(service.data_dir) + service.host_config["Binds"]
        taken = {_mount_point(bind) for bind in binds}
        binds += [bind for bind in record.binds if _mount_point(bind) not in taken]
        config = {"HostConfig": {**service.host_config, "Binds": binds}, "Env": list(record.environment)}
        return Release("", str(image.id), image.name, config, service.labels(text), text, service.data_dir)

    def _reference(self, image: Image) -> str:
        return pins.reference(self._engine, image.name, str(image.id))

    def _create(self, release: Release) -> Release:
        if not self._folder.read_record().is_adopting:  # our data folder may be the original's own
            data_dirs.gather(self._folder, release.data_dir)
        self._service.before_start()
        config = {**release.config, "Image": self._reference(Image(release.image_name, release.image_id))}
        return replace(release, container=containers.create(self._engine, self._service.name, release.labels, config))

    def _prove(self, container_id: str, ask: Callable[[], Probe]) -> None:
        prove(self._engine, self._service, container_id, ask, self._options["wait_timeout"])

    def _record_proven(self, release: Release, *, went_back: bool = False) -> None:
        previous = self._folder.read_record().previous
        if went_back or (previous and previous.is_like(release)):
            previous = None
        record = self._folder.update(current=release, previous=previous, outdated=None)
        if record.original:
            adoption.finish(self._engine, self._service, record.original)
        pins.keep_only(self._engine, self._service.name, self._folder.read_record().image_ids)
        self._service.after_proof()
        self._folder.update(proven=release.container)

    def _undo(self) -> str | None:
        record = self._folder.read_record()
        if not (record.is_replacing or record.is_adopting):
            return None
        self._go_back(record.original)
        if record.original:
            return f"The adoption was rolled back: {record.original.name} is as it was."
        return f"{self._service.name} was rolled back to its previous image and configuration, and works."

    def _go_back(self, original: Original | None) -> None:
        name, record = self._service.name, self._folder.read_record()
        ours = containers.find(self._engine).get(name)
        if original:
            if ours:
                containers.remove(self._engine, name, ours.id)
            self._put_back(original)
        elif release := record.previous:
            ask = self._ask_as(release.labels)
            if ours and ours.id == release.container != record.outdated and ours.state == "running":
                ask = functools.partial(_even_if_idle, ask)  # it was never touched, and UTM may have paused it
            else:
                self._folder.update(outdated=ours.id if ours else None)
                self._folder.ensure_ini(release.ini_text)
                self._folder.update(initializing=False)
                if ours:
                    containers.remove(self._engine, name, ours.id)
                release = self._create(release)
                containers.start(self._engine, name, release.container)
            self._prove(release.container, ask)
            self._record_proven(release, went_back=True)

    def _put_back(self, original: Original) -> None:
        container_id = adoption.put_back(self._engine, self._service, original)
        self._folder.update(original=None, binds=(), environment=())
        pins.keep_only(self._engine, self._service.name, ())
        if original.running:
            port = self._service.port
            ask = self._ask_as({"address": self._service.kind.address_in(original.ini_text), "port": port})
            self._prove(container_id, functools.partial(_even_if_idle, ask))
            self._service.after_proof()

    def _ask_as(self, labels: Mapping[str, Any]) -> Callable[[], Probe]:
        """What failed may have been a change of address or port."""
        service, place = self._service, (labels["address"], int(labels["port"]))
        if service.ask_at is None or place == (service.address, service.port):
            return service.ask
        return functools.partial(service.ask_at, *place)


def _even_if_idle(ask: Callable[[], Probe]) -> Probe:
    probe = ask()
    return Probe() if probe.idle else probe


def _mount_point(bind: str) -> str:
    return os.path.normpath(bind.split(":")[1])
