"""A bring-up TI as it is wanted and as it was found, and the plan between the two. No I/O."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...service import ini
from ...service.services import Probe, Step, after_probe, digest, recreated

INI_HOME = "ibdiagnet"


@dataclass(frozen=True)
class Revision:
    """One set-up of a TI, in a folder of its own that is never edited once it is complete."""

    package: str
    hca: str
    address: str
    options: dict[str, Any]  # its commands and log limits
    settings: dict[str, str]  # a digest of each value, since some are secrets
    number: int = 0
    ini_digest: str = ""


@dataclass(frozen=True)
class History:
    current: Revision | None = None
    previous: Revision | None = None  # the last one that was proven before the current one
    proven: bool = False  # the current one has served samples
    returning: bool = False  # a rollback to the current one has yet to be proven
    removed: Revision | None = None  # the last one of a removed TI, whose settings go with the data that stays

    @property
    def latest(self) -> Revision | None:
        return self.current or self.removed

    @property
    def revisions(self) -> list[Revision]:
        return [revision for revision in (self.current, self.previous) if revision]

    def replaced_by(self, revision: Revision) -> History:
        return History(revision, self.current if self.proven else self.previous)

    def rolled_back(self) -> History:
        return History(self.previous, proven=True, returning=True)


@dataclass(frozen=True)
class WantedInstance:
    port: int
    revision: Revision
    settings: Sequence[ini.Setting]


@dataclass(frozen=True)
class Observed:
    history: History = field(default_factory=History)
    ini_text: str | None = None
    processes: Mapping[int, str] = field(default_factory=dict)
    probe: Probe | None = None  # asked only when the current revision holds the port
    unit_differs: bool = False


def name_of(port: int) -> str:
    return f"aifabric-bringup-{port}"


def digests(settings: Sequence[ini.Setting]) -> dict[str, str]:
    return {".".join(filter(None, (each.section, each.key))): digest(str(each.value)) for each in settings}


def plan(wanted: WantedInstance, seen: Observed) -> Step:
    old, new = seen.history.current, wanted.revision
    text = seen.ini_text or ""
    before, after = ini.difference(text, ini.edit(text, wanted.settings, INI_HOME))
    if old is None:
        before, after = {"state": "absent"}, {"state": "running", "package": new.package}
        return Step(
            name_of(wanted.port), wanted.port, new.hca, "create", ["there is no TI"], True, before=before, after=after
        )

    reasons = []
    if old.package != new.package:
        reasons.append("the package differs")
        before["package"], after["package"] = old.package, new.package
    if options := _differing(old.options, new.options):
        reasons.append(f"options differ: {options}")
    edited = ", ".join(sorted(key.partition("] ")[2] for key in {*before, *after}))
    is_intact = digest(ini.values(text)) == old.ini_digest
    if settings := _differing(old.settings, new.settings) or (edited if is_intact else ""):
        reasons.append(f"settings differ: {settings}")
    if not is_intact:
        reasons.append("the ini was changed by hand, or is missing")
    if not reasons:
        return _keep_running(wanted.port, new.hca, seen)
    before["state"], after["state"] = "present", recreated(reasons)
    return Step(name_of(wanted.port), wanted.port, new.hca, "recreate", reasons, True, before=before, after=after)


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    return ", ".join(sorted(key for key in {*old, *new} if old.get(key) != new.get(key)))


def _keep_running(port: int, hca: str, seen: Observed) -> Step:
    step = Step(name_of(port), port, hca, "none")
    if seen.probe is None:
        reason = "the TI does not listen" if seen.processes else "the TI is stopped"
        states = {"state": "stopped"}, {"state": "running"}
        return replace(step, action="start", reasons=[reason], prove=True, before=states[0], after=states[1])
    if seen.unit_differs:
        units = {"unit": "missing or outdated"}, {"unit": "enabled"}
        step = replace(step, action="enable", reasons=["its unit differs"], before=units[0], after=units[1])
    return after_probe(step, seen.probe, proven=seen.history.proven and not seen.history.returning)


def plan_rollback(port: int, seen: Observed) -> Step:
    current, previous = seen.history.current, seen.history.previous
    if current and previous:
        before, after = ({"package": each.package, "revision": str(each.number)} for each in (current, previous))
        reasons = ["it goes back to its previous revision"]
        return Step(name_of(port), port, previous.hca, "roll_back", reasons, True, before=before, after=after)
    if current and seen.history.returning:
        return _keep_running(port, current.hca, seen)
    return Step(name_of(port), port, current.hca if current else None, "none")
