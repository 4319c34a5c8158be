"""Brings the Helm release to its wanted state."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InvalidInput, NotYet, TelemetryError
from ..kube import Conflict, Json, Kube
from ..waiting import wait_for
from . import manifests, stored_data
from .chart import Chart, Source, describe
from .helm import Helm, Release
from .masking import masked
from .objects import CRDS, NAMESPACES, SECRETS, Stack, conditions_of, find_prometheus, name_of, require_prometheus
from .values import same


def reasons_to_deploy(seen: Release | None, chart: Chart, values: Json, *, has_prometheus: bool) -> list[str]:
    if seen is None:
        return ["not installed"]
    reasons = {
        f"status is {seen.status}": seen.status != "deployed",
        "chart differs": Chart(seen.chart, seen.version.removeprefix("v")) != chart,
        "values differ": not same(seen.values, values),
        "Prometheus object is missing": not has_prometheus,
        "adopted": not seen.ours,
    }
    return [reason for reason, holds in reasons.items() if holds]


def refuse_unfinished(seen: Release, stack: Stack) -> None:
    if not seen.status.startswith("pending-") and seen.status != "uninstalling":
        return
    if seen.status == "uninstalling" or seen.revision == 1:
        way_out = f"helm uninstall {stack.release} --namespace {stack.namespace}"
    else:
        way_out = f"helm rollback {stack.release} {seen.revision - 1} --namespace {stack.namespace}"
    raise TelemetryError(
        f"The {stack} is {seen.status} at revision {seen.revision}: another Helm is at work on it, or was killed. "
        f"If none is running, run `{way_out}`, which keeps the stored metrics, and then run again."
    )


def require_available(prometheus: Json) -> None:
    conditions = conditions_of(prometheus)
    subject = f"Prometheus {name_of(prometheus)}"
    if conditions.get("Available", {}).get("observedGeneration") != prometheus["metadata"]["generation"]:
        raise NotYet(f"The operator has not reported on the current generation of {subject}.")
    for kind in ("Reconciled", "Available"):
        condition = conditions.get(kind)
        if condition and condition["status"] != "True":
            why = " ".join(filter(None, (condition.get("reason"), condition.get("message"))))
            raise NotYet(f"{subject} has {kind}={condition['status']} ({why or 'no reason given'}).")


@dataclass(frozen=True)
class Installer:
    kube: Kube
    helm: Helm
    stack: Stack
    adopt: bool
    helm_timeout: float
    wait_timeout: float
    check_mode: bool

    def present(self, source: Source, values: Json) -> Json:
        has_prometheus = find_prometheus(self.kube, self.stack) is not None
        seen = self.helm.release()
        if seen:
            refuse_unfinished(seen, self.stack)
            if not (seen.ours or self.adopt):
                raise InvalidInput(self._not_ours("replace its values with ours"))
        secret = stored_data.grafana_secret_name(self.stack)
        uses_secret = stored_data.uses_grafana_secret(self.stack, values)
        new_secret = uses_secret and self.kube.get(SECRETS, self.stack.namespace, secret) is None

        chart = source.identify(self.helm)
        reasons = reasons_to_deploy(seen, chart, values, has_prometheus=has_prometheus)
        if reasons:
            archive = source.fetch(self.helm, self.helm_timeout)
            chart = describe(self.helm, archive)  # a mirror may keep it under another name
            reasons = reasons_to_deploy(seen, chart, values, has_prometheus=has_prometheus)
        crds = self._rehearse(archive, values) if reasons else []

        before = _summary(seen)
        after = {"chart": f"{chart.name} {chart.version}", "status": "deployed"}
        after_values = masked(values, seen.values if seen else None)
        added = [f"{CRDS}/{name_of(crd)}" for crd in crds] + ([f"{SECRETS}/{secret}"] if new_secret else [])
        result = {
            "changed": bool(reasons or new_secret),
            "reasons": reasons + (["Grafana Secret is missing"] if seen and new_secret else []),
            "chart_version": chart.version,
            "revision": (seen.revision if seen else 0) + bool(reasons),
            "grafana_secret": secret if uses_secret else None,
            "diff": {
                "before": before,
                "after": {**after, "values": after_values, **({"adds": added} if added else {})},
            },
            "warnings": _warnings(seen, chart, new_secret=new_secret),
        }
        if self.check_mode:
            return result
        with _reporting(result):
            if reasons:
                self._prepare_cluster(crds)
            if new_secret:
                stored_data.create_grafana_secret(self.kube, self.stack, values)
            if reasons:
                self.helm.deploy(archive, values, self.helm_timeout)
                result["revision"] = self._confirm(chart, values).revision
            self._wait_until_available()
        return result

    def absent(self, *, purge_data: bool) -> Json:
        find_prometheus(self.kube, self.stack)  # explains a bad identity better than Helm does
        seen = self.helm.release()
        if seen and not (seen.ours or self.adopt):
            return {"changed": False, "purged": [], "warnings": [self._not_ours("remove it")]}
        data = stored_data.find(self.kube, self.stack) if purge_data else []
        purged = [f"{resource}/{name}" for resource, name in data]
        before = {**_summary(seen), **({"data": purged} if purged else {})}
        result = {"changed": bool(seen or data), "purged": purged, "diff": {"before": before, "after": {}}}
        if self.check_mode or not result["changed"]:
            return result
        with _reporting(result):
            if seen:
                self.helm.uninstall(self.helm_timeout)
            for resource, name in data:
                self.kube.delete(resource, self.stack.namespace, name)
            if self.helm.release() or (purge_data and stored_data.find(self.kube, self.stack)):
                raise TelemetryError(f"The {self.stack} or its data is back. Stop what installs it, and run again.")
        return result

    def _not_ours(self, action: str) -> str:
        return f"The {self.stack} was not installed by this collection, so it is left alone. Set adopt to {action}."

    def _rehearse(self, archive: Path, values: Json) -> list[Json]:
        """Returns the chart's CRDs that the cluster lacks. Those that exist are shared, and stay as they are."""
        version = self.kube.send("GET", "/version").json()["gitVersion"]
        objects = manifests.parse(self.helm.render(archive, values, version))
        crds = manifests.of_kind(objects, "CustomResourceDefinition")
        missing = [crd for crd in crds if self.kube.get(CRDS, None, name_of(crd)) is None]
        manifests.check(self.kube, self.stack, [obj for obj in objects if obj not in crds] + missing[:1])
        return missing

    def _prepare_cluster(self, crds: list[Json]) -> None:
        if self.kube.get(NAMESPACES, None, self.stack.namespace) is None:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.stack.namespace}}
            self.kube.create(NAMESPACES, None, namespace)
        for crd in crds:
            with contextlib.suppress(Conflict):
                self.kube.create(CRDS, None, crd)

        def established() -> None:
            for name in map(name_of, crds):
                if conditions_of(self.kube.get(CRDS, None, name)).get("Established", {}).get("status") != "True":
                    raise NotYet(f"{name} is not established.")

        wait_for(established, timeout=self.kube.timeout, what="the new CRDs", remedy="Check the API server's log.")

    def _confirm(self, chart: Chart, values: Json) -> Release:
        seen = self.helm.release()
        left = reasons_to_deploy(seen, chart, values, has_prometheus=True)
        if seen is None or left:
            raise TelemetryError(
                f"Helm finished, but the {self.stack} is not as asked ({', '.join(left)}). "
                "Check that nothing else manages it, and run again."
            )
        return seen

    def _wait_until_available(self) -> None:
        wait_for(
            lambda: require_available(require_prometheus(self.kube, self.stack)),
            timeout=self.wait_timeout,
            what="Prometheus to be available",
            remedy=f"See `kubectl --namespace {self.stack.namespace} get pods,pvc`, and check storage_class, "
            "node_selector and the images. If it is only slow, raise wait_timeout.",
        )


def _summary(seen: Release | None) -> Json:
    if seen is None:
        return {}
    return {"chart": f"{seen.chart} {seen.version}", "status": seen.status, "values": masked(seen.values)}


def _warnings(seen: Release | None, chart: Chart, *, new_secret: bool) -> list[str]:
    warnings = []
    if seen and seen.version.removeprefix("v") != chart.version:
        warnings.append(f"Existing CRDs stay as they are. See the chart's UPGRADE.md for what {chart.version} needs.")
    if seen and new_secret:
        warnings.append("A Grafana that has run before keeps its password. Change it in Grafana if it is a known one.")
    return warnings


@contextlib.contextmanager
def _reporting(result: Json) -> Iterator[None]:
    """A failure after the first write still reports the change."""
    try:
        yield
    except TelemetryError as error:
        error.result.update(changed=result["changed"], diff=result["diff"])
        raise
