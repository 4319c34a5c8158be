"""Carries out the plan: rehearses every write, makes them, and waits until DPF shows the result."""

from __future__ import annotations

import time

from ..errors import NotYet, TelemetryError
from ..kube.client import Json, Kube, Resource, name_of
from ..kube.diffs import entry, lines, text
from ..waiting import wait_for
from . import dpu_clusters
from .finding import Cluster, NoDts, Workload, ambiguous, read_cluster
from .objects import (
    ADDED,
    CONFIGURATIONS,
    DPU_SERVICES,
    SAVED_POLICY,
    annotation,
    config_ports,
    dts_port,
    is_configuration,
    is_marked,
    title,
)
from .plan import Exposure, OwnerPatch, applies_node_effect, is_held, plan, policy, release, why_not_applied
from .ports import PortRefused, remarks
from .published import CONDITIONS, Published, condition, quote

# When we take back a change that DPF does not show yet, nothing tells whether it is about to. This outlasts one pass.
REVERSAL_SECONDS = 3


class Rollout:
    def __init__(self, kube: Kube, namespace: str, name: str | None, wanted: Exposure) -> None:
        self._kube, self._namespace, self._name, self._wanted = kube, namespace, name, wanted
        self._before: dict[str, Json] = {}  # the chosen owners by title, as first read
        self._after: dict[str, Json] = {}
        self._changes: dict[tuple[str, bool], OwnerPatch] = {}  # a retry replaces the attempt before it
        self._release_after = 0.0
        self._wrote = False
        self._unhealthy: list[str] = []
        self._doubts: list[str] = []

    def run(self, *, wait: bool, wait_timeout: float, check_mode: bool) -> Json:
        try:
            self._kube.retry_conflicts(lambda: self._start(check_mode), "DTS")
            if wait and check_mode:
                for owner in [owner for owner in self._after.values() if is_held(owner)]:
                    self._record(release(owner))
            elif wait and self._after:
                remedy = "Check DPF's controller and Argo CD, then run again. If DPF is only slow, raise wait_timeout."
                wait_for(self._finish, timeout=wait_timeout, what="DPF", remedy=remedy)
        except TelemetryError as error:
            result = self._result() if self._wrote else {"pending": bool(self._held())}
            raise TelemetryError(" ".join([str(error), *self._held()]), **result) from None
        notes = [note for owner in self._before.values() for note in remarks(owner, self._wanted.port)]
        warnings = (notes if self._wanted.present else []) + self._doubts + self._unhealthy + self._held()
        return {**self._result(), "warnings": list(dict.fromkeys(warnings))}

    def _start(self, check_mode: bool) -> None:
        try:
            cluster = read_cluster(self._kube, self._namespace)
        except NoDts:
            if self._wanted.present:
                raise
            return
        owners = _to_expose(cluster, self._name) if self._wanted.present else _to_withdraw(cluster, self._name)
        for owner in owners:
            self._before.setdefault(title(owner), owner)
            self._after[title(owner)] = owner
        changes = list(filter(None, (plan(owner, cluster.users_of(owner), self._wanted) for owner in owners)))
        if self._wanted.present and any(change.moves_ports for change in changes):
            dpu_clusters.require_one(self._kube, self._namespace, self._doubts)
        for change in changes:
            _check_kept(change, self._send(change, dry_run=True))
        for change in changes:
            if check_mode:
                self._record(change)
                continue
            if change.moves_ports and why_not_applied(change.owner, cluster.users_of(change.owner)):
                self._release_after = time.monotonic() + REVERSAL_SECONDS
            self._write(change)

    def _finish(self) -> None:
        """One look. The node effect goes back on as soon as that is safe, without waiting for the pods."""
        cluster = read_cluster(self._kube, self._namespace)
        owners = [owner for key, owner in cluster.owners.items() if key in self._before]
        if self._wanted.present and len(owners) < len(self._before):
            gone = ", ".join(sorted(set(self._before) - set(cluster.owners)))
            raise TelemetryError(f"{gone} was deleted during the run. Run again when DTS is back.")
        reasons = [self._advance(owner, cluster.users_of(owner)) for owner in owners]
        if not any(reasons):
            services = [(item, owner) for owner in owners for user in cluster.users_of(owner) for item in user.current]
            published = Published.read(self._kube, self._namespace, [service for service, _ in services])
            self._unhealthy = []
            reasons = [self._why_not_published(published, service, owner) for service, owner in services]
        if any(reasons):
            raise NotYet(" ".join(filter(None, reasons)))

    def _advance(self, owner: Json, users: list[Workload]) -> str | None:
        self._after[title(owner)] = owner
        change = plan(owner, users, self._wanted)
        if change and change.moves_ports:
            raise TelemetryError(
                f"Something else has undone the change to {title(owner)}. If a GitOps tool owns that object, "
                "make the change in its source instead."
            )
        if change and not is_held(change.after) and time.monotonic() < self._release_after:
            return f"DPF may still be acting on the earlier change to {title(owner)}."
        if change:
            self._write(change)
        return why_not_applied(owner, users)

    def _why_not_published(self, published: Published, service: Json, owner: Json) -> str | None:
        if not self._wanted.present:
            return None if dts_port(service) else published.why_not_gone(service)
        reason = published.why_not_ready(service)
        untouched = all(key != title(owner) for key, _ in self._changes)
        if reason and untouched and published.is_only_unhealthy(service):
            # One dead DPU keeps ApplicationsReady false. That must not stop a run with nothing to change.
            self._unhealthy.append(f"{reason} Its port is published, so this run did not wait. Check DTS on its DPUs.")
            return None
        for verdict in filter(None, (condition(service, kind) for kind in CONDITIONS)):
            if verdict.get("reason") == "Failure" or "multiple clusters" in verdict.get("message", ""):
                raise TelemetryError(
                    f"{quote(service, verdict)} Waiting will not change that. Correct it in DPF, or take the port "
                    "back with state=absent."
                )
        return reason

    def _write(self, change: OwnerPatch) -> None:
        # Noted first: a write whose reply was lost comes back as a conflict, and then there is nothing left to plan.
        self._changes[title(change.owner), change.moves_ports] = change
        self._after[title(change.owner)] = self._send(change, dry_run=False)
        self._wrote = True

    def _record(self, change: OwnerPatch) -> None:
        self._changes[title(change.owner), change.moves_ports] = change
        self._after[title(change.owner)] = change.after

    def _send(self, change: OwnerPatch, *, dry_run: bool) -> Json:
        version = change.owner["metadata"]["resourceVersion"]
        body = {**change.patch, "metadata": {**change.patch.get("metadata", {}), "resourceVersion": version}}
        return self._kube.patch(_resource(change.owner), self._namespace, name_of(change.owner), body, dry_run=dry_run)

    def _held(self) -> list[str]:
        return [
            f"applyNodeEffect stays off on {key} until a later run sees that DPF has applied the change."
            for key, owner in self._after.items()
            if is_held(owner)
        ]

    def _result(self) -> Json:
        changes = list(self._changes.values())
        return {
            "changed": bool(changes),
            "pending": bool(self._held()),
            "node_effect": any(change.node_effect for change in changes),
            "patches": [
                {
                    "kind": change.owner["kind"],
                    "namespace": self._namespace,
                    "name": name_of(change.owner),
                    "patch": change.patch,
                    "effect": change.effect,
                }
                for change in changes
            ],
            "diff": [
                entry(key, _shown(self._before[key]), _shown(owner))
                for key, owner in self._after.items()
                if _shown(self._before[key]) != _shown(owner)
            ],
        }


def _to_expose(cluster: Cluster, name: str | None) -> list[Json]:
    workloads = cluster.find(name)
    owners = {}
    for workload in workloads:
        twins = [other for other in workloads if workload.deployment and other.deployment == workload.deployment]
        if len(twins) > 1 and not name:
            raise ambiguous(f"DPUDeployment {workload.deployment} has more than one DTS", twins)
        if workload.owner is None:
            raise PortRefused(
                f"There is no DPUServiceConfiguration for {workload}, so there is nothing to put the port in. "
                "Check that the DPUDeployment exists and names one that does."
            )
        owners[title(workload.owner)] = workload.owner
    return list(owners.values())


def _to_withdraw(cluster: Cluster, name: str | None) -> list[Json]:
    """What bears our annotations, even if no DPUDeployment uses it any more."""
    marked = [owner for owner in cluster.owners.values() if is_marked(owner)]
    if not name:
        return marked
    try:
        named = [workload.owner for workload in cluster.find(name)]
    except NoDts:
        return [owner for owner in marked if name_of(owner) == name]
    return [owner for owner in marked if owner in named]


def _check_kept(change: OwnerPatch, rehearsed: Json) -> None:
    """An API server drops the fields that its CRD lacks, and still reports success."""
    if dts_port(change.after) and not dts_port(rehearsed):
        raise PortRefused(
            f"This DPF is too old to expose DTS: {title(change.owner)} has no configPorts field, which came with "
            "DPF v25.4. Nothing was written. Upgrade DPF, then run again."
        )
    if applies_node_effect(rehearsed) and not applies_node_effect(change.after):
        raise PortRefused(
            f"The API server does not keep upgradePolicy.applyNodeEffect=false on {title(change.owner)}, so the change "
            "could drain hosts. Nothing was written. Check the cluster's admission rules, or set allow_node_effect."
        )


def _resource(owner: Json) -> Resource:
    return CONFIGURATIONS if is_configuration(owner) else DPU_SERVICES


def _shown(owner: Json) -> str:
    """Only what we may change: Helm values can hold secrets."""
    fields: Json = {"configPorts": config_ports(owner), "applyNodeEffect": policy(owner)}
    fields.update({key: annotation(owner, key) for key in (ADDED, SAVED_POLICY)})
    return text(lines({key: value for key, value in fields.items() if value is not None}))
