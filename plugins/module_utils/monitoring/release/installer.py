"""Brings the Helm release to its wanted state."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InvalidInput, NotYet, TelemetryError, TimedOut, Unreachable
from ...kube.client import Json, Kube, dig, name_of
from ...kube.diffs import entry, flat
from ...secrets import SHORTEST_FOR_ANSIBLE, find, masked, without
from ...waiting import wait_for
from ..objects import CRDS, NAMESPACES, Stack, find_prometheus
from ..values.chart_values import same
from . import crds, history, manifests, stored_data
from .availability import wait_until_available
from .chart import UNKNOWN, Chart, Source, describe
from .driver import Driver
from .helm_errors import ReleaseBusy
from .history import Revision
from .operations import Operations
from .workloads import images


def reasons_to_deploy(seen: Revision | None, chart: Chart, values: Json, *, has_prometheus: bool) -> list[str]:
    if seen is None:
        return ["not installed"]
    digests = {seen.labels.get(history.CHART_DIGEST, UNKNOWN), chart.digest} - {UNKNOWN}
    reasons = {
        f"status is {seen.status}": seen.status != "deployed",
        "chart differs": (seen.chart, seen.version) != (chart.name, chart.version) or len(digests) > 1,
        "values differ": not same(seen.values, values),
        "Prometheus object is missing": not has_prometheus,
        "adopted": not seen.ours,
    }
    return [reason for reason, holds in reasons.items() if holds]


@dataclass(frozen=True)
class Installer:
    kube: Kube
    driver: Driver
    stack: Stack
    adopt: bool
    recover: bool
    wait_timeout: float
    check_mode: bool

    def present(self, source: Source, params: Json) -> Json:
        """`params` is what Operations takes."""
        seen = history.latest(self.driver.read())

        def plan_and_apply() -> Json:
            try:
                revisions = self.driver.wait_for_turn(seen if self.recover else None)
                standing = history.in_force(revisions)
                stored = standing.values if standing else None
                wanted = replace(source, version=standing.version) if standing and not source.version else source
                with _hiding(stored):
                    # Anew in each turn, because it keeps what it has read.
                    return self._present(wanted, Operations(self.kube, self.stack, params, stored), revisions)
            except ReleaseBusy as error:
                raise NotYet(str(error), **error.result) from None

        self._require_ours(seen)
        return wait_for(plan_and_apply, timeout=self.driver.timeout, what=f"a turn to change the {self.stack}")

    def _present(self, source: Source, operations: Operations, revisions: list[Revision]) -> Json:
        seen = history.latest(revisions)
        self._require_ours(seen)
        values, beside = operations.values, operations.plan()
        chart = source.identify(self.driver.helm)
        reasons = self._reasons(seen, chart, values)
        if reasons:
            archive = source.fetch(self.driver.helm, self.driver.timeout)
            chart = describe(self.driver.helm, archive)  # a mirror may keep it under another name
            reasons = self._reasons(seen, chart, values)
        objects = self.driver.history.objects(seen) if seen and not reasons else self._render(archive, values)
        warnings = operations.warnings + (operations.check(objects) if reasons else [])
        crd_plan = self._rehearse(objects) if reasons else crds.Plan()
        result: Json = {
            "changed": bool(reasons or beside),
            "reasons": reasons + (beside if seen else []),
            "chart_version": chart.version,
            "revision": (seen.number if seen else 0) + bool(reasons),
            "crds": crd_plan.changes,
            "grafana_secret": operations.grafana_secret,
            "images": images(objects),
            "diff": entry(self._title, *_sides(seen, chart, values, crd_plan, beside)),
            "warnings": warnings + crd_plan.warnings,
        }
        if self.check_mode:
            return result
        if reasons and self.driver.read() != revisions:
            raise ReleaseBusy(f"Another run has changed the {self.stack} meanwhile.")
        with _reporting(result):
            if reasons:
                result["warnings"] += self.driver.recover(revisions)
                self._create_namespace()
                crds.apply(self.kube, crd_plan)
            operations.before_deploy()
            if reasons:
                result["revision"] = self._deploy(archive, chart, values)
            else:
                wait_until_available(self.kube, self.stack, self.wait_timeout)
            operations.after_deploy()
        return result

    def absent(self, *, purge_data: bool) -> Json:
        seen = history.latest(self.driver.read())
        if self._is_ours(seen):
            seen = history.latest(self.driver.wait_for_turn(seen if self.recover else None))
        if not self._is_ours(seen):
            return {"changed": False, "purged": [], "warnings": [self._not_ours("remove it")]}
        data = stored_data.find(self.kube, self.stack) if purge_data else []
        purged = [f"{resource}/{name}" for resource, name in data]
        before = {**_summary(seen), **({"data": purged} if purged else {})}
        result = {"changed": bool(seen or data), "purged": purged, "diff": entry(self._title, before, {})}
        if self.check_mode or not result["changed"]:
            return result
        with _reporting(result):
            retention = seen and dig(seen.values, "prometheus", "prometheusSpec", "retention")
            if retention and not purge_data:
                stored_data.note_retention(self.kube, self.stack, str(retention))
            if seen:
                self.driver.uninstall()
            for resource, name in data:
                self.kube.delete(resource, self.stack.namespace, name)
            if self.driver.read() or (purge_data and stored_data.find(self.kube, self.stack)):
                raise TelemetryError(f"The {self.stack} or its data is back. Stop what installs it, and run again.")
        return result

    @property
    def _title(self) -> str:
        return f"Helm release {self.stack.namespace}/{self.stack.release}"

    def _is_ours(self, seen: Revision | None) -> bool:
        return seen is None or seen.ours or self.adopt

    def _require_ours(self, seen: Revision | None) -> None:
        if not self._is_ours(seen):
            raise InvalidInput(self._not_ours("take it over"))

    def _not_ours(self, action: str) -> str:
        return f"The {self.stack} was not installed by this collection, so it is left alone. Set adopt to {action}."

    def _reasons(self, seen: Revision | None, chart: Chart, values: Json) -> list[str]:
        has_prometheus = seen is not None and find_prometheus(self.kube, self.stack) is not None
        return reasons_to_deploy(seen, chart, values, has_prometheus=has_prometheus)

    def _render(self, archive: Path, values: Json) -> list[Json]:
        reply = self.kube.send("GET", "/version")
        if not reply.ok:
            raise Unreachable(f"{self.kube.source} does not tell its version (HTTP {reply.status}).")
        return manifests.parse(self.driver.helm.render(archive, values, reply.json()["gitVersion"]))

    def _rehearse(self, objects: list[Json]) -> crds.Plan:
        manifests.check(self.kube, self.stack, objects)
        wanted = manifests.of_kind(objects, crds.KIND)
        plan = crds.rehearse(self.kube, wanted, own_operator=manifests.has_operator(objects))
        # An outdated CRD would refuse what only its successor allows.
        skipped = {crds.KIND, *(crd["spec"]["names"]["kind"] for crd in plan.outdated)}
        for obj in objects:
            if obj["kind"] not in skipped:
                manifests.rehearse(self.kube, self.stack, obj)
        return plan

    def _create_namespace(self) -> None:
        if self.kube.get(NAMESPACES, None, self.stack.namespace) is None:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.stack.namespace}}
            self.kube.create(NAMESPACES, None, namespace)

    def _deploy(self, archive: Path, chart: Chart, values: Json) -> int:
        """Returns the revision that serves."""
        before = history.latest(self.driver.read())
        if self._reasons(before, chart, values):  # a recovery may have been all that it took
            self.driver.deploy(archive, values, chart.digest)
        after = self._confirm(chart, values)
        try:
            wait_until_available(self.kube, self.stack, self.wait_timeout)
        except TimedOut as error:
            upgraded = before is not None and before != after and before.status == "deployed"
            if before and upgraded and history.latest(self.driver.read()) == after:
                raise self.driver.go_back(before.number, error) from None
            raise
        return after.number

    def _confirm(self, chart: Chart, values: Json) -> Revision:
        seen = history.latest(self.driver.wait_for_turn(None))
        left = reasons_to_deploy(seen, chart, values, has_prometheus=True)
        if seen is None or left:
            raise TelemetryError(
                f"Helm finished, but the {self.stack} is not as asked ({', '.join(left)}). "
                "Check that nothing else manages it, and run again."
            )
        return seen


def _summary(seen: Revision | None) -> Json:
    if seen is None:
        return {}
    return {"chart": f"{seen.chart} {seen.version}", "status": seen.status, "values": flat(masked(seen.values))}


def _sides(
    seen: Revision | None, chart: Chart, values: Json, crd_plan: crds.Plan, beside: list[str]
) -> tuple[Json, Json]:
    before = _summary(seen)
    after: Json = {"chart": f"{chart.name} {chart.version}", "status": "deployed"}
    after["values"] = flat(masked(values, seen.values if seen else None))
    if seen and chart.digest != UNKNOWN and history.CHART_DIGEST in seen.labels:
        before["chart_digest"], after["chart_digest"] = seen.labels[history.CHART_DIGEST], chart.digest
    if upgrades := [change for change in crd_plan.changes if change["before"]]:
        before["crds"] = {change["name"]: change["before"] for change in upgrades}
        after["crds"] = {change["name"]: change["after"] for change in upgrades}
    if crd_plan.missing:
        after["adds"] = [f"{CRDS}/{name_of(crd)}" for crd in crd_plan.missing]
    if beside:
        after["changes"] = beside
    return before, after


@contextlib.contextmanager
def _reporting(result: Json) -> Iterator[None]:
    """A failure after the first write still reports the change."""
    try:
        yield
    except TelemetryError as error:
        error.result.update({key: result[key] for key in ("changed", "diff", "warnings") if key in result})
        raise


@contextlib.contextmanager
def _hiding(stored: Json | None) -> Iterator[None]:
    """Ansible knows only the secrets in a task's options, and Helm may quote those of the kept values."""
    try:
        yield
    except TelemetryError as error:
        error.args = (without(find(stored or {}, SHORTEST_FOR_ANSIBLE), str(error)),)
        raise
