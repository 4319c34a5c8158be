"""The lab's nodes and storage, and where a pod may run."""

from tests.lab.monitoring.objects import condition, matches, set_status

CONTROL_PLANE = "node-role.kubernetes.io/control-plane"


def seed(api):
    for name, labels, taints in (
        ("control-plane", {CONTROL_PLANE: ""}, [{"key": CONTROL_PLANE, "effect": "NoSchedule"}]),
        ("worker", {}, []),
    ):
        metadata = {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **labels}}
        node = api.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": taints}})
        set_status(api, node, {"conditions": [condition("Ready", True)]})
    api.apply(
        {
            "apiVersion": "storage.k8s.io/v1",
            "kind": "StorageClass",
            "metadata": {"name": "local-path", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
            "provisioner": "rancher.io/local-path",
            "volumeBindingMode": "WaitForFirstConsumer",
        }
    )


def fits(pod, node):
    """By node selector, required node affinity and taints."""
    affinity = pod.get("affinity", {}).get("nodeAffinity", {})
    terms = affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", [{}])
    taints = [taint for taint in node["spec"].get("taints", []) if taint["effect"] != "PreferNoSchedule"]
    return (
        matches({"matchLabels": pod.get("nodeSelector")}, node)
        and any(matches(term, node) for term in terms)
        and all(any(_tolerates(toleration, taint) for toleration in pod.get("tolerations", [])) for taint in taints)
    )


def _tolerates(toleration, taint):
    same_value = toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value")
    return same_value and all(toleration.get(field, taint[field]) == taint[field] for field in ("key", "effect"))
