"""A TI or UTM as it is wanted and as it was found, and the plan between the two. No I/O."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Callable

from ..docker.containers import NAME_PREFIX, Container
from ..docker.images import Image
from ..errors import InvalidInput
from . import ini
from .folders import Folder
from .record import Original, Record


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
    port_in: Callable[[str], int | None] | None = None  # the port that an ini sets, where a host may have several
    address_in: Callable[[str], str] = lambda text: "0.0.0.0"  # where an ini has it listen

    def name(self, port: int) -> str:
        return f"{NAME_PREFIX}{self.role}-{port}" if self.per_port else f"{NAME_PREFIX}{self.role}"

    def folder(self, root: str, port: int) -> Folder:
        return Folder(root, f"{self.role}/{port}" if self.per_port else self.role, self.ini_name, self.mounts)


@dataclass(frozen=True)
class Probe:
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
    ask: Callable[[], Probe]
    hca: str | None = None
    defaults: Sequence[ini.Setting] = ()  # for a new ini only
    data_dir: str | None = None  # where /data is, if not in its folder
    ask_at: Callable[[str, int], Probe] | None = None  # like ask, at the address and port of an earlier container
    # A hook may run again after a killed run, and reports a failure as a TelemetryError.
    before_replace: Callable[[], object] = tuple  # while the container that will go (or be adopted) still runs
    before_start: Callable[[], object] = tuple  # the folder and the ini are there, and no container runs
    after_proof: Callable[[], object] = tuple  # also after a rollback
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

    def with_defaults(self, text: str) -> str:
        return ini.edit(text, self.defaults, self.kind.ini_home)

    def labels(self, ini_text: str) -> dict[str, str]:
        """The digests record what was asked for, since the engine reports it back in other forms."""
        elsewhere = {"data-dir": self.data_dir} if self.data_dir else {}
        return {
            "role": self.kind.role,
            "data-root": self.root,
            "address": self.address,
            "port": str(self.port),
            **({"hca": self.hca} if self.hca else {}),
            **elsewhere,
            "ini-digest": ini_digest(ini_text),
            "options-digest": digest({**self.host_config, **elsewhere}),
        }


@dataclass(frozen=True)
class Observed:
    container: Container | None = None
    ini_text: str | None = None
    record: Record = field(default_factory=Record)
    probe: Probe | None = None  # asked only of a running container
    original: Original | None = None  # somebody else's container for the same port
    restart_reasons: Sequence[str] = ()
    work_left: Sequence[str] = ()

    @property
    def own_image(self) -> Image | None:
        """What it keeps when no image is given."""
        known = self.original or self.record.release
        if self.container and not self.original and not (known and known.image_id == self.container.image_id):
            return Image(self.container.image_id, self.container.image_id)
        return Image(known.image_name, known.image_id) if known else None


@dataclass(frozen=True)
class Step:
    name: str
    port: int
    hca: str | None
    action: str  # none, create, start, recreate, adopt, roll_back, remove or keep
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

    if seen.original:
        return _plan_adoption(service, seen.original, image)
    # Before the init there is no file to consult, so a bare key's section is a guess that serves only the checks.
    home = service.kind.ini_home or service.kind.role
    if seen.ini_text is None:
        text = ini.edit(service.with_defaults(""), service.settings, home)
    else:
        text = service.edit(seen.ini_text)
    container = seen.container
    before, after = ini.difference(seen.ini_text or "", text)
    edited = sorted(key.partition("] ")[2] for key in {*before, *after})
    before["state"], after["state"] = container.state if container else "absent", "running"
    if container is None:
        after["image"] = _short(image.name)
        return step("create", "there is no container", before=before, after=after)

    reasons = []
    if container.image_id != image.id:
        reasons.append("the image differs")
        before["image"], after["image"] = _image_change(_image_of(container, seen.record), image)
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
    reasons += seen.restart_reasons

    if reasons:
        after["state"] = recreated(reasons)
        return step("recreate", *reasons, before=before, after=after)
    if seen.probe is None:
        return step("start", "the container is stopped", before=before, after=after)
    if seen.work_left:
        return step("none", *seen.work_left)
    proven = seen.record.proven == container.id and not (seen.record.is_replacing or seen.record.original)
    return after_probe(step("none"), seen.probe, proven=proven)


def after_probe(step: Step, probe: Probe, *, proven: bool) -> Step:
    """For a service that runs as it is wanted: whether to wait for it."""
    if probe.problem is None:
        return replace(step, prove=not proven)
    paused = probe.idle and proven
    warning = f"{step.name} replies without samples and was left alone: UTM may have paused it." if paused else None
    return replace(step, reasons=(*step.reasons, probe.problem), prove=not paused, warning=warning)


def _plan_adoption(service: Service, original: Original, image: Image) -> Step:
    before, after = ini.difference(original.ini_text, service.edit(original.ini_text))
    reasons = [f"{original.name} is replaced by {service.name}"]
    if edited := sorted(key.partition("] ")[2] for key in {*before, *after}):
        reasons.append(f"settings differ: {', '.join(edited)}")
    if original.image_id != image.id:
        reasons.append(f"its image becomes {image.name}")
        before["image"], after["image"] = _image_change(Image(original.image_name, original.image_id), image)
    for name, source in original.folders.items():
        if source != (target := str(service.folder.place(name, service.data_dir))):
            reasons.append(f"{source} is copied to {target}")
            before[name], after[name] = source, target
    before["state"], after["state"] = f"{'running' if original.running else 'stopped'} as {original.name}", "running"
    return Step(service.name, service.port, service.hca, "adopt", reasons, True, before=before, after=after)


def plan_rollback(service: Service, seen: Observed) -> Step:
    container, release = seen.container, seen.record.previous
    if seen.original:
        reason = f"the adoption of {seen.original.name} is unfinished"
        before, after = {"state": "being adopted"}, {"state": f"back as {seen.original.name}"}
        return Step(service.name, service.port, None, "roll_back", [reason], True, before=before, after=after)
    if release is None:
        hca = container.labels.get("hca") if container else None
        unfinished = bool(container and seen.record.current and seen.record.proven != container.id)
        return Step(service.name, service.port, hca, "none", ["there is nothing to go back to"], unfinished)
    before, after = ini.difference(seen.ini_text or "", release.ini_text)
    before["state"], after["state"] = container.state if container else "absent", "running, rolled back"
    if container and container.image_id != release.image_id:
        earlier = Image(release.image_name, release.image_id)
        before["image"], after["image"] = _image_change(_image_of(container, seen.record), earlier)
    reasons = [f"it goes back to {release.image_name} and its earlier configuration"]
    hca = release.labels.get("hca")
    return Step(service.name, service.port, hca, "roll_back", reasons, True, before=before, after=after)


def plan_unwanted(step: Step, state: str | None, *, remove: bool, purge: bool, pinned: bool = False) -> Step:
    """`step` names the service and does nothing. `state` is None for one that is not there."""
    if not remove:
        return replace(step, action="keep", reasons=["it is not listed, and prune is off"]) if state else step
    before, after, reasons = {}, {}, []
    if state:
        before["state"], after["state"] = state, "absent"
        reasons.append("it is not wanted")
    elif pinned:
        before["images"], after["images"] = "pinned", "released"
        reasons.append("its images are still pinned")
    if purge:
        before["data"], after["data"] = "present", "absent"
        reasons.append("its data is to be purged")
    return replace(
        step, action="remove" if reasons else "none", reasons=reasons, purge=purge, before=before, after=after
    )


def recreated(reasons: Sequence[str]) -> str:
    """A diff's new state, with the reasons that its other lines do not show."""
    unseen = [reason for reason in reasons if not reason.startswith(("the image ", "the package ", "settings "))]
    return f"recreated because {' and '.join(unseen)}" if unseen else "recreated"


def _image_of(container: Container, record: Record) -> Image:
    names = [kept.image_name for kept in (record.current, record.previous) if kept and kept.container == container.id]
    return Image(names[0] if names else container.image_name or container.image_id, container.image_id)


def _image_change(old: Image, new: Image) -> tuple[str, str]:
    if old.name != new.name:
        return _short(old.name), _short(new.name)
    return f"{old.name} ({_short(str(old.id))})", f"{new.name} ({_short(new.id) if new.id else 'not loaded yet'})"


def _short(reference: str) -> str:
    """An id as `docker images` shows it. A name stays whole."""
    return reference.removeprefix("sha256:")[:12] if reference.startswith("sha256:") else reference


def wrong_root(name: str, real: str, given: str) -> str:
    return f"{name} keeps its data under {real}, not under {given}. Give that data root: telemetry_data_root={real}."


def ini_digest(text: str) -> str:
    return digest(ini.values(text))


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
