"""Stands in for the Kubernetes controllers that Helm waits for. Workloads become ready without running."""

from tests.lab.monitoring.objects import (
    CLAIMS,
    DAEMON_SETS,
    DEPLOYMENTS,
    JOBS,
    NAMESPACES,
    NODES,
    STATEFUL_SETS,
    STORAGE_CLASSES,
    WEBHOOKS,
    child,
    condition,
    digest,
    key,
    now,
    set_status,
    sync,
)
from tests.lab.monitoring.scheduling import fits

WATCHED = (CLAIMS, DAEMON_SETS, DEPLOYMENTS, JOBS, NAMESPACES, NODES, STATEFUL_SETS, STORAGE_CLASSES, *WEBHOOKS)


def reconcile(api):
    _bypass_webhooks(api)
    ending = [key(n)[1] for n in api.list(NAMESPACES) if "deletionTimestamp" in n["metadata"]]
    unfinished = [name for name in ending if not _finish_namespace(api, name)]
    nodes = api.list(NODES)

    def workloads(collection):
        """Each workload, with the number of nodes that its pods fit."""
        for obj in api.list(collection):
            if "deletionTimestamp" in obj["metadata"]:  # it waits for the garbage collector
                api.patch(api.path_of(obj), {"metadata": {"finalizers": None}})
            elif key(obj)[0] not in ending:
                yield obj, sum(fits(obj["spec"]["template"]["spec"], node) for node in nodes)

    for job, places in workloads(JOBS):
        if places and not job["status"].get("conditions"):
            _complete(api, job)
    for daemon_set, places in workloads(DAEMON_SETS):
        counts = ("desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberReady")
        set_status(api, daemon_set, {**_observed(daemon_set), **dict.fromkeys((*counts, "numberAvailable"), places)})
    claims = _bind_claims(api)
    for stateful_set, places in workloads(STATEFUL_SETS):
        _run_stateful_set(api, stateful_set, places, claims)
    _run_deployments(api, list(workloads(DEPLOYMENTS)))
    return 0.5 if unfinished else None


def _observed(obj):
    return {"observedGeneration": obj["metadata"]["generation"]}


def _replicas(obj, ready):
    count = obj["spec"]["replicas"]
    running = count if ready else 0
    return {**_observed(obj), "replicas": count, "readyReplicas": running, "availableReplicas": running}


def _complete(api, job):
    conditions = [condition("SuccessCriteriaMet", True), condition("Complete", True)]
    set_status(api, job, {"startTime": now(), "completionTime": now(), "succeeded": 1, "conditions": conditions})


def _run_deployments(api, deployments):
    """Helm 3 judges a Deployment by its ReplicaSet, and Helm 4 by its conditions."""
    wanted = []
    for deployment, _ in deployments:
        spec = {field: deployment["spec"][field] for field in ("replicas", "selector", "template")}
        name = f"{key(deployment)[1]}-{digest(spec['template'])}"
        labels = spec["template"]["metadata"]["labels"]
        wanted.append(child(deployment, "apps/v1", "ReplicaSet", name, labels, spec=spec))
    replica_sets = sync(api, "/apis/apps/v1/replicasets", wanted).values()
    for (deployment, places), replica_set in zip(deployments, replica_sets):
        set_status(api, replica_set, _replicas(replica_set, places))
        status = _replicas(deployment, places)
        progress = condition("Progressing", True, reason="NewReplicaSetAvailable" if places else "ReplicaSetUpdated")
        status.update(updatedReplicas=status["replicas"], conditions=[condition("Available", places), progress])
        set_status(api, deployment, status)


def claim_name(stateful_set, template, ordinal):
    return f"{template['metadata']['name']}-{key(stateful_set)[1]}-{ordinal}"


def _run_stateful_set(api, stateful_set, places, claims):
    spec, (namespace, name) = stateful_set["spec"], key(stateful_set)
    ready = places
    for template in spec.get("volumeClaimTemplates", []):
        for ordinal in range(spec["replicas"]):
            claim = claim_name(stateful_set, template, ordinal)
            ready = ready and claims.get((namespace, claim))
            if (namespace, claim) not in claims:
                labels = {**template["metadata"].get("labels", {}), **spec["selector"]["matchLabels"]}
                body = {"metadata": {"name": claim, "labels": labels}, "spec": template["spec"]}
                api.create(f"{NAMESPACES}/{namespace}/persistentvolumeclaims", body)
    status = _replicas(stateful_set, ready)
    status.update(dict.fromkeys(("currentReplicas", "updatedReplicas"), spec["replicas"]))
    status.update(dict.fromkeys(("currentRevision", "updateRevision"), f"{name}-{digest(spec['template'])}"))
    set_status(api, stateful_set, status)


def _bind_claims(api):
    """Returns whether each claim is bound, by key()."""
    classes = {key(storage_class)[1] for storage_class in api.list(STORAGE_CLASSES)}
    bound = {}
    for claim in api.list(CLAIMS):
        spec = claim["spec"]
        bound[key(claim)] = "volumeName" in spec or spec.get("storageClassName") in classes
        if bound[key(claim)]:
            if "volumeName" not in spec:
                api.patch(api.path_of(claim), {"spec": {"volumeName": f"pvc-{claim['metadata']['uid']}"}})
            status = {"phase": "Bound", "accessModes": spec["accessModes"], "capacity": spec["resources"]["requests"]}
            set_status(api, claim, status)
    return bound


def _bypass_webhooks(api):
    """No pod serves a webhook. A match condition is a field that no chart sets, so Helm meets no conflict.

    The real chart's webhooks fail open by default. One that fails closed refuses writes until this has run.
    """
    never = [{"name": "no-pod-serves-it", "expression": "false"}]
    for configuration in (obj for collection in WEBHOOKS for obj in api.list(collection)):
        bypassed = [
            {"name": hook["name"], "matchConditions": never}
            for hook in configuration.get("webhooks", [])
            if "service" in hook["clientConfig"] and hook["failurePolicy"] == "Fail" and "matchConditions" not in hook
        ]
        if bypassed:
            path = api.path_of(configuration)
            api.request("PATCH", path, {"webhooks": bypassed}, "application/strategic-merge-patch+json")


def _finish_namespace(api, name):
    """Returns False while a finalizer keeps something in it."""
    bases = ["/api/v1", *(f"/apis/{g['preferredVersion']['groupVersion']}" for g in api.get("/apis")["groups"])]
    empty = True
    for base in bases:
        for resource in (api.get(base) or {}).get("resources", []):
            path = f"{base}/namespaces/{name}/{resource['name']}"
            if resource["namespaced"] and "deletecollection" in resource["verbs"] and api.list(path, limit=1):
                api.delete(path, gracePeriodSeconds=0)
                empty = empty and not api.list(path, limit=1)
    if empty:
        body = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}, "spec": {"finalizers": []}}
        api.request("PUT", f"{NAMESPACES}/{name}/finalize", body)
    return empty
