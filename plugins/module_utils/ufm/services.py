"""A TI or UTM as it is wanted and as it was found, and the plan between the two. No I/O."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Callable

from ..errors import InvalidInput
from . import ini
from .containers import NAME_PREFIX, Container
from .folders import Folder, Record
from .images import Image


@dataclass(frozen=True)
class Kind:
    """How TIs and UTM differ."""

    role: str
    per_port: bool  # a host may have several
    ini_name: str
    ini_home: str | None  # the section for new keys, where they are allowed
    reloads_ini: bool  # it notices an edit by itself
    mounts: tuple[str, ...]
    goal: str  # what proves that it works
    report: Callable[[Sequence[Step]], dict[str, Any]]  # the steps as its module returns them

    def name(self, port: int) -> str:
        return f"{NAME_PREFIX}{self.role}-{port}" if self.per_port else f"{NAME_PREFIX}{self.role}"

    def folder(self, root: str, port: int) -> Folder:
        return Folder(root, f"{self.role}/{port}" if self.per_port else self.role, self.ini_name, self.mounts)


@dataclass(frozen=True)
class Answer:
    """What a service's port said."""

    problem: str | None = None
    idle: bool = False  # it is healthy and has nothing to give, like a paused TI


@dataclass(frozen=True)
class Service:
    kind: Kind
    root: str
    address: str  # where it listens
    port: int
    settings: Sequence[ini.Setting]
    init_command: Sequence[str]
    host_config: Mapping[str, Any]
    ask: Callable[[], Answer]
    hca: str | None = None
    # A hook may run again after a killed run, and reports a failure as a TelemetryError.
    before_replace: Callable[[], None] | None = None  # while the container that will go (or be adopted) still runs
    before_start: Callable[[], None] | None = None  # the folder and the ini are there, and no container runs
    after_proof: Callable[[], None] | None = None  # also after a rollback
    restart_reasons: Callable[[], Sequence[str]] = tuple  # reasons of the kind's own to recreate it
    work_left: Callable[[], Sequence[str]] = tuple  # reasons to run after_proof though the container stays

    @property
    def name(self) -> str:
        return self.kind.name(self.port)

    @property
    def folder(self) -> Folder:
        return self.kind.folder(self.root, self.port)

    def edit(self, text: str) -> str:
        try:
            return ini.edit(text, self.settings, self.kind.ini_home)
        except InvalidInput as error:
            raise InvalidInput(f"{self.folder.ini_path}: {error}") from None

    def labels(self, ini_text: str) -> dict[str, str]:
        """The digests record what was asked for, since the engine reports it back in other forms."""
        return {
            "role": self.kind.role,
            "data-root": self.root,
            "address": self.address,
            "port": str(self.port),
            **({"hca": self.hca} if self.hca else {}),
            "ini-digest": _digest(ini.values(ini_text)),
            "options-digest": _digest(self.host_config),
        }


@dataclass(frozen=True)
class Observed:
    container: Container | None = None
    ini_text: str | None = None
    record: Record = field(default_factory=Record)
    answer: Answer | None = None  # asked only of a running container


@dataclass(frozen=True)
class Step:
    name: str
    port: int
    hca: str | None
    action: str  # none, create, start, recreate, remove or keep
    reasons: Sequence[str] = ()
    prove: bool = False  # it has yet to be seen working
    purge: bool = False
    warning: str | None = None
    before: Mapping[str, str] = field(default_factory=dict)
    after: Mapping[str, str] = field(default_factory=dict)

    @property
    def changes(self) -> bool:
        return self.action not in ("none", "keep")


def plan(service: Service, seen: Observed, image: Image) -> Step:
    def step(action: str, *reasons: str, prove: bool = True, **details: Any) -> Step:
        return Step(service.name, service.port, service.hca, action, reasons, prove, **details)

    # Before the init there is no file to consult, so a bare key's section is a guess that serves only the diff.
    home = service.kind.ini_home or service.kind.role
    text = ini.edit("", service.settings, home) if seen.ini_text is None else service.edit(seen.ini_text)
    before, after = ini.difference(seen.ini_text or "", text)
    edited = sorted(key.partition("] ")[2] for key in {*before, *after})
    container = seen.container
    before["state"], after["state"] = container.state if container else "absent", "running"
    if container is None:
        return step("create", "there is no container", before=before, after={**after, "image": image.name})

    reasons = []
    if container.image_id != image.id:
        reasons.append("the image differs")
        before["image"], after["image"] = container.image_id, image.id or image.name
    labels = service.labels(text)
    if container.labels.get("options-digest") != labels["options-digest"]:
        reasons.append("the container's options differ")
    ini_is_stale = not service.kind.reloads_ini and container.labels.get("ini-digest") != labels["ini-digest"]
    if seen.ini_text is None:
        reasons.append("the ini is missing")
    elif edited:
        reasons.append(f"settings differ: {', '.join(edited)}")
    elif ini_is_stale or seen.record.outdated == container.id:
        reasons.append("the ini changed after the container started")
    if container.state not in ("running", "created", "exited"):
        reasons.append(f"the container is {container.state}")

    if reasons:
        after["state"] = f"running, recreated because {' and '.join(reasons)}"
        return step("recreate", *reasons, before=before, after=after)
    if seen.answer is None:
        return step("start", "the container is stopped", before=before, after=after)
    proven = seen.record.proven == container.id
    if seen.answer.problem is None:
        return step("none", prove=not proven)
    if seen.answer.idle and proven:
        warning = f"{service.name} answers without samples and was left alone: UTM may have paused it."
        return step("none", seen.answer.problem, prove=False, warning=warning)
    return step("none", seen.answer.problem)


def plan_unwanted(name: str, port: int, container: Container | None, *, remove: bool, purge: bool) -> Step:
    hca = container.labels.get("hca") if container else None
    if not remove:
        return Step(name, port, hca, "keep", ["it is not listed, and prune is off"])
    before, after, reasons = {}, {}, []
    if container:
        before["state"], after["state"] = container.state, "absent"
        reasons.append("it is not wanted")
    if purge:
        before["data"], after["data"] = "present", "absent"
        reasons.append("its data is to be purged")
    return Step(name, port, hca, "remove" if reasons else "none", reasons, purge=purge, before=before, after=after)


def _digest(value: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
