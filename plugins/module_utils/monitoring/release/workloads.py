"""What the rendered objects need of a cluster: nodes, storage classes and images."""

from __future__ import annotations

from collections.abc import Iterator

from ...errors import listing
from ...kube.client import Json, dig, name_of
from ..objects import labels_of
from .volumes import size_of

_OPERATED = ("Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler")
_TEMPLATED = ("Deployment", "StatefulSet", "DaemonSet", "Job")
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_DEFAULT_CLASS = [f"storageclass.{stage}kubernetes.io/is-default-class" for stage in ("", "beta.")]


def _pods(objects: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Each workload with its pod's spec. The operator's kinds have the same fields in their own."""
    for obj in objects:
        if obj.get("kind") in _OPERATED:
            yield obj, obj["spec"]
        elif obj.get("kind") in _TEMPLATED:
            yield obj, dig(obj, "spec", "template", "spec") or {}


def _title(obj: Json) -> str:
    return f"{obj['kind']} {name_of(obj)}"


def images(objects: list[Json]) -> list[str]:
    pods = list(_pods(objects))
    flags = ["--prometheus-config-reloader"]  # the operator adds these containers itself
    thanos = [pod if obj["kind"] == "ThanosRuler" else pod.get("thanos") for obj, pod in pods]
    if any(spec is not None and not spec.get("image") for spec in thanos):
        flags.append("--thanos-default-base-image")
    found = set()
    for _, pod in pods:
        containers = [*(pod.get("containers") or []), *(pod.get("initContainers") or [])]
        found |= {holder.get("image") for holder in (pod, pod.get("thanos") or {}, *containers)}
        arguments = [str(word).partition("=") for container in containers for word in container.get("args") or []]
        found |= {value for flag, _, value in arguments if flag in flags}
    return sorted(filter(None, found))


def placement_faults(objects: list[Json], nodes: list[Json]) -> list[str]:
    stuck: dict[str, list[str]] = {}
    for obj, pod in _pods(objects):
        if obj["kind"] == "DaemonSet" or dig(obj, "spec", "replicas") == 0:
            continue
        if all(_obstacle(pod, node) for node in nodes):
            stuck.setdefault(_explain(pod, nodes), []).append(_title(obj))
    return [
        f"No node can run {listing(titles)}: {why}. Correct node_selector and tolerations, or the nodes."
        for why, titles in stuck.items()
    ]


def _explain(pod: Json, nodes: list[Json]) -> str:
    by_obstacle: dict[str, list[str]] = {}
    for node in nodes:
        by_obstacle.setdefault(_obstacle(pod, node), []).append(name_of(node))
    reasons = [f"{obstacle} ({listing(names, 5)})" for obstacle, names in by_obstacle.items()]
    return listing(reasons, 10) or "the cluster has no nodes"


def _obstacle(pod: Json, node: Json) -> str:
    """Why the pod cannot run on the node, or nothing."""
    labels = labels_of(node)
    for key, value in (pod.get("nodeSelector") or {}).items():
        if value is not None and labels.get(key) != value:
            return f"label {key} is {labels[key]!r}, not {value!r}" if key in labels else f"no label {key}={value}"
    terms = dig(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
    if terms and not any(_meets(term, node) for term in terms):
        return "outside the required node affinity"
    cordon = [_CORDON] if dig(node, "spec", "unschedulable") else []
    for taint in cordon + (dig(node, "spec", "taints") or []):
        tolerated = any(_tolerates(toleration, taint) for toleration in pod.get("tolerations") or [])
        if taint["effect"] != "PreferNoSchedule" and not tolerated:
            text = "=".join(filter(None, (taint["key"], taint.get("value"))))
            return "cordoned" if taint is _CORDON else f"taint {text}:{taint['effect']} is not tolerated"
    request, has = dig(pod, "resources", "requests", "memory"), dig(node, "status", "allocatable", "memory")
    if request and has and size_of(request) > size_of(has):
        return f"less memory than the {request} that it requests, which follow expected_series"
    return ""


def _meets(term: Json, node: Json) -> bool:
    results = [_holds(rule, labels_of(node)) for rule in term.get("matchExpressions") or []]
    results += [_holds(rule, {"metadata.name": name_of(node)}) for rule in term.get("matchFields") or []]
    return bool(results) and all(results)


def _holds(rule: Json, labels: dict[str, str]) -> bool:
    value, values, operator = labels.get(rule.get("key", "")), rule.get("values") or [], rule.get("operator", "")
    if operator in ("Gt", "Lt"):
        try:
            difference = int(value or "") - int(values[0])
        except (ValueError, IndexError):
            return False
        return difference > 0 if operator == "Gt" else difference < 0
    present = value is not None
    outcomes = {"In": value in values, "NotIn": value not in values, "Exists": present, "DoesNotExist": not present}
    return outcomes.get(operator, False)


def _tolerates(toleration: Json, taint: Json) -> bool:
    if any(toleration.get(field) not in (None, "", taint[field]) for field in ("key", "effect")):
        return False
    return toleration.get("operator") == "Exists" or (toleration.get("value") or "") == (taint.get("value") or "")


def wanted_classes(objects: list[Json]) -> dict[str | None, list[str]]:
    """Who claims each storage class. None is the default class."""
    wanted: dict[str | None, list[str]] = {}
    for obj in objects:
        storage = dig(obj, "spec", "storage") if obj.get("kind") in _OPERATED else None
        claims = [obj] if obj.get("kind") == "PersistentVolumeClaim" else dig(obj, "spec", "volumeClaimTemplates") or []
        if dig(storage, "volumeClaimTemplate") and dig(storage, "emptyDir") is None:
            claims = [dig(storage, "volumeClaimTemplate")]
        for claim in claims:
            name = dig(claim, "spec", "storageClassName")
            if name != "" and not dig(claim, "spec", "volumeName"):  # those ask for a volume made by hand
                wanted.setdefault(name, []).append(_title(obj))
    return wanted


def offered_classes(classes: list[Json]) -> set[str | None]:
    marks = [dig(found, "metadata", "annotations", key) for found in classes for key in _DEFAULT_CLASS]
    return {*map(name_of, classes), *([None] if "true" in marks else [])}


def storage_fault(name: str | None, users: list[str], classes: list[Json]) -> str:
    lacking = f"storage class {name}" if name else "default storage class"
    return (
        f"The cluster has no {lacking}, for {listing(users)}. "
        f"Its classes: {listing(sorted(map(name_of, classes))) or 'none'}. Set storage_class, or create the class."
    )
