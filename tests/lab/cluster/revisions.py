"""The DPUDeployment controller's part: generated DPUServices, their revisions, and node effects."""

import hashlib
import json
import random

from tests.lab.cluster import kinds

MANAGER = "dpudeploymentcontroller"
FINALIZER = "dpu.nvidia.com/dpudeployment"
CONSUMER_LABEL = f"{kinds.SVC}/consumed-by-dpudeployment-"
DIGEST = f"{kinds.SVC}/dpuservice-version"
REFERENCES = {"DPUServiceConfiguration": "serviceConfiguration", "DPUServiceTemplate": "serviceTemplate"}


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def _merge(base, override):
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return {**base, **{key: _merge(base.get(key), value) for key, value in override.items()}}


def _is_ready(service):
    return any(
        (c["type"], c["status"], c["observedGeneration"]) == ("Ready", "True", service["metadata"]["generation"])
        for c in service.get("status", {}).get("conditions", [])
    )


def _key_of(service, deployment):
    name, prefix = service["metadata"]["name"], deployment["metadata"]["name"] + "-"
    if name.startswith(prefix) and name.removeprefix(prefix) in deployment["spec"]["services"]:
        return name.removeprefix(prefix)  # made before DPF had revisions
    return name.rpartition("-")[0]


def reconcile(cluster, deployment):
    namespace, uid = deployment["metadata"]["namespace"], deployment["metadata"]["uid"]
    revisions = {key: [] for key in deployment["spec"]["services"]}
    for service in cluster.all("DPUService", namespace):
        if kinds.owner_of(service).get("uid") == uid:
            if _key_of(service, deployment) in revisions:
                revisions[_key_of(service, deployment)].append(service)
            else:
                cluster.delete(service)
    waiting = [key for key in revisions if not _reconcile_service(cluster, deployment, key, revisions[key])]
    verdict = ("Pending", f"Services not ready: {', '.join(waiting)}") if waiting else ("Success", "")
    cluster.report(deployment, {"Ready": verdict})


def _reconcile_service(cluster, deployment, key, revisions):
    """Returns whether the service is ready."""
    names, namespace = deployment["spec"]["services"][key], deployment["metadata"]["namespace"]
    sources = [cluster.find(kind, namespace, names.get(field)) for kind, field in REFERENCES.items()]
    if not all(source and source["spec"]["deploymentServiceName"] == key for source in sources):
        return False
    configuration, template = (dict(source["spec"]) for source in sources)
    policy = configuration.pop("upgradePolicy", None)
    digest = _digest([configuration, template])
    active = next((service for service in revisions if not service["spec"].get("paused")), None)
    current = next((s for s in revisions if s["metadata"].get("annotations", {}).get(DIGEST) == digest), None)

    if not current and revisions:
        if not cluster.waited("lag", deployment["metadata"]["uid"], key, digest):
            return False
        if not (policy and policy["applyNodeEffect"]):
            current = active or revisions[-1]
    if current:
        name = current["metadata"]["name"]
    elif policy:
        name = f"{key}-{''.join(random.choices('bcdfghjklmnpqrstvwxz2456789', k=5))}"
    else:
        name = f"{deployment['metadata']['name']}-{key}"

    wanted = _generated(deployment, name, digest, configuration, template)
    if cluster.is_newest_dpf(namespace, deployment["metadata"]["name"]):
        wanted["metadata"]["labels"][f"{kinds.SVC}/dpudeployment-service"] = key
    current = cluster.ensure(wanted, MANAGER)
    if active and active["metadata"]["name"] != name:
        _record_node_effect(cluster, deployment, key, active["metadata"]["name"], name)
        if current["spec"].get("paused"):
            current = cluster.patch(current, {"spec": {"paused": None}})
    for old in (service for service in revisions if service["metadata"]["name"] != name):
        if not old["spec"].get("paused"):
            cluster.patch(old, {"spec": {"paused": True}})
        if _is_ready(current) and cluster.waited("retire", old["metadata"]["uid"]):
            cluster.delete(old)
    return _is_ready(current)


def _generated(deployment, name, digest, configuration, template):
    _, namespace, owner = kinds.identity(deployment)
    metadata = {
        "labels": {kinds.OWNED_BY_LABEL: f"{namespace}_{owner}"},
        "annotations": {DIGEST: digest},
        "ownerReferences": kinds.owned_by(deployment),
    }
    spec = _merge({"helmChart": template["helmChart"]}, configuration.get("serviceConfiguration", {}))
    return kinds.manifest("DPUService", namespace, name, metadata, spec=spec)


def _record_node_effect(cluster, deployment, key, old, new):
    _, namespace, name = kinds.identity(deployment)
    chosen = deployment["spec"]["dpus"].get("nodeEffect", {})
    effects = ("noEffect", "taint", "hold", "customLabel", "customAction")
    effect = next((effect for effect in effects if chosen.get(effect)), "drain")
    if effect != "noEffect":
        hosts = sorted({dpu["host"] for dpu in cluster.dpus_of(namespace, name)})
        cluster.state["node_effects"].append(
            {
                "namespace": namespace,
                "deployment": name,
                "service": key,
                "effect": effect,
                "hosts": hosts,
                "old": old,
                "new": new,
            }
        )


def mark_consumers(cluster, dependency):
    """A configuration or template in use has a finalizer, and a label for each deployment that uses it."""
    kind, namespace, name = kinds.identity(dependency)
    metadata = dependency["metadata"]
    wanted = {
        CONSUMER_LABEL + _digest(kinds.identity(deployment)): ""
        for deployment in cluster.all("DPUDeployment", namespace)
        if any(names.get(REFERENCES[kind]) == name for names in deployment["spec"]["services"].values())
    }
    present = {label for label in metadata.get("labels", {}) if label.startswith(CONSUMER_LABEL)}
    finalizers = metadata.get("finalizers", [])
    if present != set(wanted) or (FINALIZER in finalizers) != bool(wanted):
        change = {
            "resourceVersion": metadata["resourceVersion"],
            "labels": {**dict.fromkeys(present), **wanted},
            "finalizers": [other for other in finalizers if other != FINALIZER] + ([FINALIZER] if wanted else []),
        }
        cluster.patch(dependency, {"metadata": change})
