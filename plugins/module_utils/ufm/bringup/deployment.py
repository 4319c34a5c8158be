"""Brings a host's bring-up TIs to the wanted state: read, validate, plan, apply, prove."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import InvalidInput, TelemetryError, listing
from ...host import copies, disk, ports
from ...service import data_dirs, folders
from ...service.deployment import failures_of, not_pruned
from ...service.faults import Faults, concurrently
from ...service.services import Step, wrong_root
from ..ti import elsewhere, preflight
from ..ti.instances import TI, port_faults
from . import processes as bringup_processes
from . import wanted as bringup_input
from .instance import Instance
from .package import Package, Shelf
from .plan import Observed, Wanted, name_of, plan, plan_rollback, plan_unwanted


@dataclass
class Survey:
    steps: list[Step] = field(default_factory=list)
    unpack: bool = False
    purge_packages: bool = False

    @property
    def changes(self) -> bool:
        return self.unpack or self.purge_packages or any(step.changes for step in self.steps)

    @property
    def has_work(self) -> bool:
        return self.changes or any(step.prove for step in self.steps)


class Bringup:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._state = options["state"]
        self._root = folders.checked_root(options["data_root"])
        self._shelf = Shelf(self._root)
        self._faults = Faults()
        self._listed = [instance["port"] for instance in options["instances"] or []]
        self._package: Package | None = None
        self._source: str | None = None
        self._wanted: dict[int, Wanted] = {}
        self._missing: list[str] = []
        self._missed: list[str] = []
        self._report = preflight.Report()

    def converge(self, *, check_mode: bool) -> dict[str, Any]:
        try:
            if self._options["package_content"] == {}:  # the action plugin asks which file to describe
                return {"package_for_host": bringup_input.package_file(self._options)}
            self._faults.add(*port_faults(self._listed))
            if self._listed and self._state in ("present", "staged"):
                self._validate()
            elif self._state == "absent":
                self._look_elsewhere()
            survey = self._survey()
        except TelemetryError as error:
            error.result = {"faults": [str(error)], **error.result, "fabrics": self._report.fabrics}
            raise
        if self._missing and check_mode:
            return {**self._result(survey, ready=False), "changed": True, "packages": self._missing}
        if self._missing:  # the action plugin installs them, and calls again
            message = f"The package needs {listing(self._missing)}. Install that from the distribution."
            raise TelemetryError(message, faults=[message], packages_needed=self._missing)
        if check_mode or not survey.has_work:
            return self._result(survey, ready=not survey.has_work)
        if survey.unpack and not self._source:
            return {"package_needed": True}  # likewise
        with folders.locked(self._root, self._options["timeout"] + self._options["wait_timeout"]):
            return self._apply(self._survey())  # another run may have held the lock

    def _instance(self, port: int) -> Instance:
        return Instance(self._root, port, self._options)

    def _validate(self) -> None:
        options = self._options
        with self._faults.caught():
            folders.check_writable(self._root)
        with self._faults.caught():
            self._package, self._source = bringup_input.package(options)
        self._wanted = bringup_input.wanted(options, self._root, self._package, self._faults)
        self._missing = bringup_input.missing_packages(self._wanted.values(), options["timeout"])
        if self._missing and not options["install_packages"]:
            self._faults.add(f"The package needs {listing(self._missing)}. Install that, or set install_packages.")
        self._report = preflight.check(
            **{name: options[name] for name in preflight.OPTIONS},
            data_root=self._root,
            hcas=[wanted.revision.hca for wanted in self._wanted.values()],
            ports=list(self._wanted),
            new_ports=[port for port in self._wanted if not self._instance(port).history().current],
        )
        self._faults.add(*self._report.faults)

    @property
    def _takes_all(self) -> bool:
        return self._options["instances"] is None or bool(self._options["prune"])

    def _look_elsewhere(self) -> None:
        stored = folders.numbered_folders(self._shelf.path.parent)
        scope = {"takes_all": self._takes_all, "finds_any": any(self._instance(n).history().current for n in stored)}
        for port, root in elsewhere.missed(
            elsewhere.bringup_under_other_roots(self._root), self._listed, **scope
        ).items():
            self._faults.add(wrong_root(name_of(port), root, self._root))
        self._missed = [
            f"The TI on port {port} runs as the container {TI.name(port)}. Leave ufm_telemetry_bringup_package unset."
            for port in elsewhere.missed(elsewhere.containers_under(self._root, TI), self._listed, **scope)
        ]

    def _survey(self) -> Survey:
        stored = folders.numbered_folders(self._shelf.path.parent)
        survey = Survey(unpack=self._package is not None and not self._shelf.has(self._package.digest))

        def read(port: int) -> None:
            with self._faults.caught():
                step = self._plan(port)
                if port in self._listed or step.action != "none" or step.prove:
                    survey.steps.append(step)

        if survey.unpack and self._source:
            with self._faults.caught():
                copies.check_readable(self._source)
        concurrently(read, stored | set(self._listed))
        with self._faults.caught():
            needs = [need for step in sorted(survey.steps, key=lambda step: step.port) for need in self._room_for(step)]
            self._faults.add(*disk.shortages(needs))
        self._faults.raise_any()
        survey.steps.sort(key=lambda step: step.port)
        if self._state == "staged":
            survey.steps = [Step(step.name, step.port, step.hca, "none") for step in survey.steps]
        purged = {step.port for step in survey.steps if step.purge}
        if self._state == "absent" and self._options["purge_data"] and stored <= purged:
            survey.purge_packages = self._shelf.needs_purge()
        return survey

    def _room_for(self, step: Step) -> list[disk.Need]:
        instance, revision = self._instance(step.port), None
        if step.action == "roll_back":
            revision = instance.history().previous
        elif step.action in ("create", "recreate", "start") and step.port in self._wanted:
            revision = self._wanted[step.port].revision
        return data_dirs.needs(instance.folder, revision.options["data_dir"]) if revision else []

    def _plan(self, port: int) -> Step:
        instance = self._instance(port)
        named = self._options["instances"] is None or port in self._listed
        if port in self._wanted:
            instance.folder.check_free()
            seen = instance.observe(present=True)
            self._check_port(port, self._wanted[port].revision.address, seen)
            return plan(self._wanted[port], seen)
        if self._state == "rolled_back" and named:
            seen = instance.observe(present=True)
            step = plan_rollback(port, seen)
            if step.changes:
                self._check_port(port, seen.history.revisions[-1].address, seen)
            return step
        remove = self._state in ("absent", "present") and (named or self._takes_all)
        purge = remove and self._options["purge_data"] and instance.folder.is_ours
        if purge:
            data_dirs.check_purge(instance.folder)
        step = plan_unwanted(port, instance.observe(present=False), remove=remove, purge=purge)
        is_asked = remove and self._options["purge_data"]
        return replace(step, warning=instance.folder.why_not_purged()) if is_asked else step

    def _check_port(self, port: int, address: str, seen: Observed) -> None:
        if bringup_processes.listens(seen.processes, port):
            return
        try:
            ports.check_free(address, port)
        except InvalidInput as error:
            if not TI.folder(self._root, port).is_ours:
                raise
            raise InvalidInput(
                f"{error} If that is our container {TI.name(port)}, move over by removing it first, with the playbook "
                "`remove` or with ufm_telemetry_instances and state: absent. Its data stays."
            ) from None

    def _apply(self, survey: Survey) -> dict[str, Any]:
        if survey.unpack and self._package and self._source:
            self._shelf.unpack(self._package, self._source)
        launches = [step for step in survey.steps if step.prove or step.action == "enable"]
        failures = failures_of(lambda s: self._instance(s.port).apply(s, self._wanted.get(s.port)), launches)
        if failures:  # what is to be pruned may be all that still collects
            survey.steps = [not_pruned(step) if step.action == "remove" else step for step in survey.steps]
        removals = [step for step in survey.steps if step.action == "remove"]
        failures |= failures_of(lambda step: self._instance(step.port).remove(purge=step.purge), removals)
        result = self._result(survey, ready=not failures)
        if failures:
            faults = [str(failure) for failure in failures.values()]
            raise TelemetryError("\n".join(faults), faults=faults, **result)
        self._tidy(survey)
        return result

    def _tidy(self, survey: Survey) -> None:
        """Only after a change of package, so that a staged one outlasts the runs before its upgrade."""
        if survey.purge_packages:
            self._shelf.purge()
        elif any(step.action == "recreate" and "package" in step.after for step in survey.steps):
            histories = [self._instance(port).history() for port in folders.numbered_folders(self._shelf.path.parent)]
            self._shelf.keep_only({revision.package for history in histories for revision in history.revisions})

    def _result(self, survey: Survey, *, ready: bool) -> dict[str, Any]:
        steps: Sequence[Step] = survey.steps
        before = {step.name: dict(step.before) for step in steps if step.changes}
        after = {step.name: dict(step.after) for step in steps if step.changes}
        if survey.unpack and self._package:
            before["package"], after["package"] = {self._package.name: "absent"}, {self._package.name: "unpacked"}
        if survey.purge_packages:
            before["packages"], after["packages"] = {"state": "present"}, {"state": "absent"}
        warnings = self._report.warnings + [step.warning for step in steps if step.warning]
        return {
            "changed": survey.changes,
            "ready": ready,
            "instances": [{"port": s.port, "hca": s.hca, "action": s.action, "reasons": [*s.reasons]} for s in steps],
            "package": self._package and {"name": self._package.name, "action": "unpack" if survey.unpack else "none"},
            "fabrics": self._report.fabrics,
            **({"missed": self._missed} if self._state == "absent" else {}),
            "diff": {"before": before, "after": after},
            "warnings": warnings + [warning for step in steps for warning in self._instance(step.port).warnings()],
        }
