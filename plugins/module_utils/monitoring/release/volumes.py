"""Volume sizes: which claims grow, what the claim templates may say, and the retention that fits."""

from __future__ import annotations

import json
import math
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from ...errors import InvalidInput, NotYet
from ...kube.client import Json, dig, name_of
from ..objects import conditions_of

# Compaction needs room beside the samples, and the limit is enforced only after it.
RETENTION_PERCENT = 80
MOST_RETENTION_PERCENT = 85
KEEP = "helm.sh/resource-policy"
_MIB = 2**20
_UNITS = {
    "": 1,
    **{unit: 1000**power for power, unit in enumerate("kMGTPE", 1)},
    **{f"{unit}i": 1024**power for power, unit in enumerate("KMGTPE", 1)},
}
_OPERATED = {"prometheus": ("prometheusSpec", "storageSpec"), "alertmanager": ("alertmanagerSpec", "storage")}


def size_of(quantity: Any) -> int:
    """The bytes in a Kubernetes quantity."""
    found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?(?:e[0-9]{1,2})?)([a-zA-Z]*)", str(quantity))
    if not found or found[2] not in (*_UNITS, "m"):
        raise InvalidInput(f"{quantity!r} is not a volume size. Give one with its unit, such as 10Gi.")
    return math.ceil(Decimal(found[1]) / 1000 if found[2] == "m" else Decimal(found[1]) * _UNITS[found[2]])


def requested(claim: Json) -> str:
    return dig(claim, "spec", "resources", "requests", "storage")


def capacity(claim: Json) -> str:
    return dig(claim, "status", "capacity", "storage") or requested(claim)


def require_grown(claim: Json | None, name: str, size: str) -> None:
    if claim is None:
        raise NotYet(f"Claim {name} is gone.")
    if size_of(capacity(claim)) < size_of(size):
        states = [f"{kind} {c.get('message', '')}".strip() for kind, c in conditions_of(claim).items()]
        raise NotYet(f"Claim {name} has {capacity(claim)} of {size} ({'; '.join(states) or 'no condition'}).")


@dataclass(frozen=True)
class Storage:
    """What the cluster has. The first two are by server. `classes` is None where they may not be read."""

    claims: dict[str, list[Json]] = field(default_factory=dict)
    templates: dict[str, Json] = field(default_factory=dict)
    classes: list[Json] | None = None


@dataclass
class VolumePlan:
    values: Json
    grow: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def plan(values: Json, storage: Storage) -> VolumePlan:
    """`values` are ours and the user's, merged. The plan has them fitted to the volumes."""
    todo = VolumePlan(json.loads(json.dumps(values)))  # deepcopy would keep what two servers share as one object
    for server in ("prometheus", "alertmanager", "grafana"):
        places = _places(todo.values, server)
        if places is None:
            continue
        sizes, key, class_holder = places
        wanted, wanted_class = sizes[key], class_holder.get("storageClassName")
        claims = storage.claims.get(server, [])
        real = [_plan_claim(todo, claim, wanted, wanted_class, storage.classes) for claim in claims]
        template = storage.templates.get(server)
        if template and _template_is_fixed(todo.values, server):
            if size_of(requested(template)) != size_of(wanted):
                sizes[key] = requested(template)
            if template["spec"].get("storageClassName") != wanted_class:
                class_holder["storageClassName"] = template["spec"].get("storageClassName")
        elif claims and server == "grafana":  # the claim may be Helm's own, which it would set back
            asked = todo.grow.get(name_of(claims[0]), requested(claims[0]))
            sizes[key] = wanted if size_of(asked) == size_of(wanted) else asked
        else:  # further replicas and shards get no less than the present ones
            sizes[key] = max([wanted, *real], key=size_of)
        if server == "grafana" and todo.values[server].get("useStatefulSet"):
            _fit_annotations(class_holder, template)
        if server == "prometheus":
            _fit_retention(todo.values[server]["prometheusSpec"], min(real or [sizes[key]], key=size_of))
    return todo


def _places(values: Json, server: str) -> tuple[Json, str, Json] | None:
    """The mapping and key of a server's volume size, and the mapping of its class. None if it has no claim."""
    if dig(values, server, "enabled") is False:
        return None
    if server == "grafana":
        disk = dig(values, server, "persistence")
        claimed = dig(disk, "enabled") and dig(disk, "size") and not dig(disk, "existingClaim")
        return (disk, "size", disk) if claimed else None
    storage = dig(values, server, *_OPERATED[server])
    spec = dig(storage, "volumeClaimTemplate", "spec")
    requests = dig(spec, "resources", "requests")
    temporary = any(dig(storage, kind) is not None for kind in ("emptyDir", "ephemeral"))
    return (requests, "storage", spec) if dig(requests, "storage") and not temporary else None


def _template_is_fixed(values: Json, server: str) -> bool:
    """A claim template is immutable. The operator replaces its StatefulSet, which is safe if the claims outlive it."""
    if server == "grafana":
        return True
    return dig(values, server, _OPERATED[server][0], "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"


def _fit_annotations(persistence: Json, template: Json | None) -> None:
    """Only newer charts write them into the claim template, so ours would keep a release from being upgraded."""
    if not dig(template, "metadata", "annotations", KEEP) and dig(persistence, "annotations", KEEP):
        del persistence["annotations"][KEEP]
        if not persistence["annotations"]:
            del persistence["annotations"]


def _plan_claim(todo: VolumePlan, claim: Json, wanted: str, wanted_class: Any, classes: list[Json] | None) -> str:
    """Returns the size to count on. What a provisioner rounds up is left out, so that the next run plans the same."""
    name, has, its_class = name_of(claim), capacity(claim), claim["spec"].get("storageClassName")
    if wanted_class and wanted_class != its_class:
        todo.warnings.append(f"Claim {name} keeps its class {its_class}: data does not move to {wanted_class}.")
    if size_of(has) >= size_of(wanted):
        if size_of(requested(claim)) > size_of(wanted):
            todo.warnings.append(f"Claim {name} stays at {has}: a volume never shrinks to {wanted}.")
        return min(max(wanted, requested(claim), key=size_of), has, key=size_of)
    if size_of(requested(claim)) >= size_of(wanted):
        why = "its storage has not finished an earlier expansion"
    elif dig(claim, "status", "phase") != "Bound":
        why = "it is not bound yet"
    elif classes is None:
        why = "this identity may not list storageclasses, to see whether its class allows expansion"
    elif not any(name_of(found) == its_class and found.get("allowVolumeExpansion") for found in classes):
        why = f"its class {its_class} does not allow expansion"
    else:
        todo.grow[name] = wanted
        return wanted
    todo.warnings.append(f"Claim {name} did not grow to {wanted} and stays at {has}: {why}.")
    return has


def fitting_retention(volume: str) -> str:
    return f"{max(size_of(volume) * RETENTION_PERCENT // 100 // _MIB, 1)}MiB"


def _fit_retention(spec: Json, volume: str) -> None:
    fitting = fitting_retention(volume)
    limit = spec.setdefault("retentionSize", fitting)
    if limit in (None, "", fitting):
        return
    found = re.fullmatch(r"([0-9]*\.?[0-9]+)(?:([KMGTPE])i?)?B", str(limit))
    if not found:
        raise InvalidInput(f"retentionSize is {limit!r} in the values. Give a size such as {fitting}, or leave it out.")
    size = Decimal(found[1]) * _UNITS[f"{found[2]}i" if found[2] else ""]  # Prometheus reads GB as GiB
    if not 0 < size * 100 <= size_of(volume) * MOST_RETENTION_PERCENT:
        raise InvalidInput(
            f"retentionSize {limit} does not fit Prometheus's volume of {volume}, of which samples may take "
            f"{MOST_RETENTION_PERCENT}%. Leave it out to get {fitting}, or grow the volume. Nothing has been changed."
        )
