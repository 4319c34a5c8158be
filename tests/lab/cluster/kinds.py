"""DPF's kinds, paths and well-known names."""

SVC = "svc.dpu.nvidia.com"
PROVISIONING = "provisioning.dpu.nvidia.com"
VERSION = "v1alpha1"
GROUPS = {
    "DPUDeployment": SVC,
    "DPUServiceConfiguration": SVC,
    "DPUServiceTemplate": SVC,
    "DPUService": SVC,
    "DPU": PROVISIONING,
    "DPUNode": PROVISIONING,
    "DPUCluster": PROVISIONING,
}
BUILT_IN = {"Service": "v1", "Endpoints": "v1", "EndpointSlice": "discovery.k8s.io/v1"}

OWNED_BY_LABEL = f"{SVC}/owned-by-dpudeployment"
SERVICE_NAME_LABEL = "dpu.nvidia.com/dpuservice-name"


def api_version(kind):
    return BUILT_IN.get(kind) or f"{GROUPS[kind]}/{VERSION}"


def plural(kind):
    return kind.lower().removesuffix("s") + "s"


def path(kind, namespace=None, name=None):
    version = api_version(kind)
    parts = [
        "/apis" if "/" in version else "/api",
        version,
        namespace and f"namespaces/{namespace}",
        plural(kind),
        name,
    ]
    return "/".join(part for part in parts if part)


def manifest(kind, namespace, name, metadata=None, **body):
    metadata = {"name": name, "namespace": namespace, **(metadata or {})}
    return {"apiVersion": api_version(kind), "kind": kind, "metadata": metadata, **body}


def identity(obj):
    return obj["kind"], obj["metadata"]["namespace"], obj["metadata"]["name"]


def owned_by(obj):
    reference = {key: obj[key] for key in ("apiVersion", "kind")}
    reference.update(name=obj["metadata"]["name"], uid=obj["metadata"]["uid"], controller=True, blockOwnerDeletion=True)
    return [reference]


def owner_of(obj):
    return next((ref for ref in obj["metadata"].get("ownerReferences", []) if ref.get("controller")), {})
