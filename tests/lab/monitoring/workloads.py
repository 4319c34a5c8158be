"""The objects that the operator, and the controllers after it, make for a Prometheus or an Alertmanager."""

from tests.lab.monitoring.objects import child, key

PORTS = {"prometheus": 9090, "alertmanager": 9093}
POD_FIELDS = ("nodeSelector", "tolerations", "affinity", "serviceAccountName", "imagePullSecrets")


def stateful_set(owner):
    spec, name, program = owner["spec"], key(owner)[1], owner["kind"].lower()
    labels = {
        "app.kubernetes.io/instance": name,
        "app.kubernetes.io/managed-by": "prometheus-operator",
        "app.kubernetes.io/name": program,
        program: name,
    }
    container = {
        "name": program,
        "image": spec.get("image", f"quay.io/prometheus/{program}"),
        "ports": [{"name": spec.get("portName", "web"), "containerPort": PORTS[program]}],
    }
    if program == "prometheus":
        labels.update({"operator.prometheus.io/name": name, "operator.prometheus.io/shard": "0"})
        container["args"] = _retention_flags(spec)
    pod = {"containers": [container], **{field: spec[field] for field in POD_FIELDS if spec.get(field)}}
    body = {
        "replicas": spec.get("replicas", 1),
        "serviceName": f"{program}-operated",
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    }
    claim = spec.get("storage", {}).get("volumeClaimTemplate")
    if claim:
        metadata = {"name": f"{program}-{name}-db", **claim.get("metadata", {})}
        claim_spec = {"accessModes": ["ReadWriteOnce"], **claim["spec"]}
        body["volumeClaimTemplates"] = [{"metadata": metadata, "spec": claim_spec}]
    return child(owner, "apps/v1", "StatefulSet", f"{program}-{name}", owner["metadata"].get("labels", {}), spec=body)


def _retention_flags(spec):
    limits = {"time": spec.get("retention"), "size": spec.get("retentionSize")}
    flags = [f"--storage.tsdb.retention.{name}={value}" for name, value in limits.items() if value]
    return flags or ["--storage.tsdb.retention.time=24h"]


def governing_service(owner):
    program, port = owner["kind"].lower(), owner["spec"].get("portName", "web")
    spec = {
        "clusterIP": "None",
        "selector": {"app.kubernetes.io/name": program},
        "ports": [{"name": port, "port": PORTS[program], "targetPort": port}],
    }
    return child(owner, "v1", "Service", f"{program}-operated", {f"operated-{program}": "true"}, spec=spec)


def first_pod(owner):
    """It names no node, because only a kubelet can finish deleting a pod that does."""
    template = owner["spec"]["template"]
    return child(owner, "v1", "Pod", f"{key(owner)[1]}-0", template["metadata"]["labels"], spec=template["spec"])


def endpoints(service, addresses):
    """A Service's Endpoints and EndpointSlice, given its ready pods as (pod, address)."""
    name = key(service)[1]
    served = addresses[0][0]["spec"]["containers"][0]["ports"][0]
    ports = [
        {"name": port.get("name", ""), "port": served["containerPort"]}
        for port in service["spec"]["ports"]
        if port["targetPort"] in (served["name"], served["containerPort"])
    ]
    targets = {ip: {"kind": "Pod", "namespace": key(pod)[0], "name": key(pod)[1]} for pod, ip in addresses}
    subset = {"addresses": [{"ip": ip, "targetRef": pod} for ip, pod in targets.items()], "ports": ports}
    sliced = [{"addresses": [ip], "targetRef": pod, "conditions": {"ready": True}} for ip, pod in targets.items()]
    return (
        child(service, "v1", "Endpoints", name, {}, subsets=[subset] if ports else []),
        child(
            service,
            "discovery.k8s.io/v1",
            "EndpointSlice",
            name,
            {"kubernetes.io/service-name": name},
            addressType="IPv4",
            ports=ports,
            endpoints=sliced,
        ),
    )
