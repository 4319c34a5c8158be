"""The Kubernetes objects of the exporters, as their charts and the cluster's controllers would make them."""

from tests.lab.exporters.fleet import NODES
from tests.lab.exporters.sources import SOURCES


def _object(source, version, kind, name=None, labels=None, **body):
    metadata = {"name": name or source.name, "namespace": source.namespace, "labels": source.labels | (labels or {})}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **body}


def _pod_spec(source):
    container = {
        "name": source.container,
        "image": source.image,
        "ports": [{"name": "metrics", "containerPort": source.port}],
        "env": [{"name": name, "value": value} for name, value in source.environment.items()],
    }
    return {"hostNetwork": source.host_network, "automountServiceAccountToken": False, "containers": [container]}


def _pod(source, node):
    address = source.address(node)
    status = {
        "phase": "Running",
        "podIP": address,
        "podIPs": [{"ip": address}],
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    spec = {**_pod_spec(source), "nodeName": node.name}
    return _object(source, "v1", "Pod", f"{source.name}-{node.number:05}", spec=spec, status=status)


def manifests(source):
    pods = [_pod(source, node) for node in NODES]
    ports = [{"name": source.port_name, "port": source.port, "protocol": "TCP"}]
    template = {"metadata": {"labels": source.labels}, "spec": _pod_spec(source)}
    behind = {
        pod["status"]["podIP"]: {
            "nodeName": pod["spec"]["nodeName"],
            "targetRef": {"kind": "Pod", "namespace": source.namespace, "name": pod["metadata"]["name"]},
        }
        for pod in pods
    }
    subset = {"addresses": [{"ip": address, **pod} for address, pod in behind.items()], "ports": ports}
    return [
        _object(
            source, "apps/v1", "DaemonSet", spec={"selector": {"matchLabels": source.labels}, "template": template}
        ),
        *pods,
        _object(source, "v1", "Service", spec={"selector": source.labels, "ports": ports}),
        _object(source, "v1", "Endpoints", subsets=[subset]),
        _object(
            source,
            "discovery.k8s.io/v1",
            "EndpointSlice",
            labels={"kubernetes.io/service-name": source.name},
            addressType="IPv4",
            ports=ports,
            endpoints=[{"addresses": [ip], "conditions": {"ready": True}, **pod} for ip, pod in behind.items()],
        ),
    ]


def create(api):
    for source in SOURCES:
        api.ensure_namespace(source.namespace)
        account = {"name": "default", "namespace": source.namespace}
        api.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account})
        for obj in manifests(source):
            api.apply(obj)
            if "status" in obj:
                api.patch(f"{api.path_of(obj)}/status", {"status": obj["status"]})


def delete(api):
    """With no grace period, because no kubelet would finish deleting a pod."""
    for source in SOURCES:
        for obj in manifests(source):
            api.delete(api.path_of(obj), gracePeriodSeconds=0, propagationPolicy="Background")
