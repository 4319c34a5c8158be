"""The chart's CRDs. Helm never upgrades them, and other stacks share them, so they only ever move forward."""

from __future__ import annotations

import contextlib
import functools
import re
from dataclasses import dataclass, field

from ...errors import NotYet, listing
from ...kube.client import Conflict, Json, Kube, dig, name_of
from ...waiting import wait_for
from ..objects import CRDS, conditions_of

KIND = "CustomResourceDefinition"
_VERSION = "operator.prometheus.io/version"


@dataclass
class Plan:
    missing: list[Json] = field(default_factory=list)
    outdated: list[Json] = field(default_factory=list)
    changes: list[Json] = field(default_factory=list)  # as the module returns them
    warnings: list[str] = field(default_factory=list)


def plan(wanted: list[Json], live: dict[str, Json | None], *, own_operator: bool) -> Plan:
    found = Plan()
    unknown, theirs = [], []
    for crd in wanted:
        name = name_of(crd)
        seen = live[name]
        change = {"name": name, "before": _version(seen), "after": _version(crd)}
        if seen is None:
            found.missing.append(crd)
            found.changes.append(change)
        elif not (_order(seen) and _order(crd)):
            unknown.append(name)
        elif _is_older(seen, crd) and own_operator:
            found.outdated.append(crd)
            found.changes.append(change)
        elif _is_older(seen, crd):
            theirs.append(name)
    if unknown:
        found.warnings.append(
            f"These CRDs stay as they are, because their annotation {_VERSION} does not tell whether the chart's are "
            f"newer: {listing(unknown)}. If they are, apply them with `kubectl apply --server-side`."
        )
    if theirs:
        found.warnings.append(
            f"These CRDs are older than the chart's, and stay so because the operator is not this release's: "
            f"{listing(theirs)}. Upgrade them together with that operator."
        )
    return found


def rehearse(kube: Kube, wanted: list[Json], *, own_operator: bool) -> Plan:
    """The plan for this cluster, tried as dry runs."""
    live = {name: kube.get(CRDS, None, name) for name in map(name_of, wanted)}
    found = plan(wanted, live, own_operator=own_operator)
    for crd in found.missing[:1]:  # they are large, and one shows a missing right
        with contextlib.suppress(Conflict):
            kube.create(CRDS, None, crd, dry_run=True)
    for crd in found.outdated:
        kube.apply(CRDS, None, crd, dry_run=True)
    return found


def apply(kube: Kube, found: Plan) -> None:
    changing = found.missing + found.outdated
    for crd in changing:
        kube.retry_conflicts(functools.partial(_move_forward, kube, crd), f"CRD {name_of(crd)}")

    def established() -> None:
        for name in map(name_of, changing):
            if conditions_of(kube.get(CRDS, None, name)).get("Established", {}).get("status") != "True":
                raise NotYet(f"{name} is not established.")

    wait_for(established, timeout=kube.timeout, what="the new CRDs", remedy="Check the API server's log.")


def _move_forward(kube: Kube, crd: Json) -> None:
    """Compares again, under a resourceVersion, because another installer may have brought a newer one meanwhile."""
    seen = kube.get(CRDS, None, name_of(crd))
    if seen is None:
        kube.create(CRDS, None, crd)
    elif _is_older(seen, crd):
        metadata = {**crd["metadata"], "resourceVersion": seen["metadata"]["resourceVersion"]}
        kube.apply(CRDS, None, {**crd, "metadata": metadata})


def _version(crd: Json | None) -> str | None:
    return dig(crd, "metadata", "annotations", _VERSION)


def _order(crd: Json) -> tuple[int, ...]:
    """Empty for anything but a plain release: a vendor's build such as 0.81.0-rhobs1 may have fields of its own."""
    numbers = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)", str(_version(crd)))
    return tuple(map(int, numbers.groups())) if numbers else ()


def _is_older(seen: Json, wanted: Json) -> bool:
    return () < _order(seen) < _order(wanted)
