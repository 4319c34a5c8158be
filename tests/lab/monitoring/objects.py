"""What the stand-ins share: collections, selectors, statuses, and the objects that they own."""

import hashlib
import json
import time

from tests.lab.cluster.api import ApiError

CLAIMS = "/api/v1/persistentvolumeclaims"
NAMESPACES = "/api/v1/namespaces"
NODES = "/api/v1/nodes"
PODS = "/api/v1/pods"
SERVICES = "/api/v1/services"
DAEMON_SETS = "/apis/apps/v1/daemonsets"
DEPLOYMENTS = "/apis/apps/v1/deployments"
STATEFUL_SETS = "/apis/apps/v1/statefulsets"
JOBS = "/apis/batch/v1/jobs"
STORAGE_CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
WEBHOOKS = tuple(f"/apis/admissionregistration.k8s.io/v1/{x}webhookconfigurations" for x in ("mutating", "validating"))
GROUP = "monitoring.coreos.com"
ALERTMANAGERS = f"/apis/{GROUP}/v1/alertmanagers"
PROMETHEUSES = f"/apis/{GROUP}/v1/prometheuses"
RULES = f"/apis/{GROUP}/v1/prometheusrules"
SCRAPE_CONFIGS = f"/apis/{GROUP}/v1alpha1/scrapeconfigs"
SERVICE_MONITORS = f"/apis/{GROUP}/v1/servicemonitors"
OWNED = "lab.test/owned"
DIGEST = "lab.test/digest"


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def key(obj):
    return obj["metadata"].get("namespace"), obj["metadata"]["name"]


def matches(selector, obj):
    """An absent selector matches nothing, and an empty one everything."""
    if selector is None:
        return False
    labels = obj["metadata"].get("labels", {})
    equal = (selector.get("matchLabels") or {}).items() <= labels.items()
    return equal and all(_holds(term, labels) for term in selector.get("matchExpressions") or [])


def _holds(term, labels):
    present, listed = term["key"] in labels, labels.get(term["key"]) in (term.get("values") or [])
    return {"In": listed, "NotIn": not listed, "Exists": present, "DoesNotExist": not present}[term["operator"]]


def condition(kind, true, **details):
    return {"type": kind, "status": str(bool(true)), **details}


def set_status(api, obj, status):
    """Writes only a change, because each write wakes the watchers. A condition keeps its time until it flips."""
    old = obj.get("status", {})
    since = {(c["type"], c["status"]): c.get("lastTransitionTime") for c in old.get("conditions", [])}
    for item in status.get("conditions", []):
        item["lastTransitionTime"] = since.get((item["type"], item["status"])) or now()
    if any(old.get(name, 0) != value for name, value in status.items()):  # the API leaves a zero out
        try:
            api.patch(f"{api.path_of(obj)}/status", {"status": status})
        except ApiError as error:
            if error.status != 404:  # it was deleted meanwhile
                raise


def child(owner, version, kind, name, labels, **fields):
    reference = {field: owner[field] for field in ("apiVersion", "kind")}
    reference.update(name=owner["metadata"]["name"], uid=owner["metadata"]["uid"], controller=True)
    metadata = {
        "name": name,
        "namespace": owner["metadata"]["namespace"],
        "labels": {**labels, OWNED: "true"},
        "ownerReferences": [reference],
    }
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def owned(api, collection):
    return api.list(collection, labelSelector=OWNED)


def sync(api, collection, wanted):
    """Make the stand-ins' objects in a collection be the wanted ones, and return them by key()."""
    surplus = {key(obj): obj for obj in owned(api, collection)}
    live = {}
    for obj in wanted:
        old, mark = surplus.pop(key(obj), None), digest(obj)
        if old and old["metadata"]["annotations"][DIGEST] == mark:
            live[key(obj)] = old
        else:
            live[key(obj)] = _replace(api, {**obj, "metadata": {**obj["metadata"], "annotations": {DIGEST: mark}}})
    for obj in surplus.values():
        api.delete(api.path_of(obj))
    return live


def _replace(api, obj):
    try:
        return api.apply(obj)
    except ApiError as error:
        if error.status != 422:
            raise
    api.delete(api.path_of(obj))  # an immutable field changed
    return api.apply(obj)
