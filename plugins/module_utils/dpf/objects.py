"""DPF's kinds, and the few fields of them that concern DTS."""

from __future__ import annotations

from ..kube.client import Json, Resource, dig, name_of

DEPLOYMENTS = Resource("svc.dpu.nvidia.com/v1alpha1", "dpudeployments")
CONFIGURATIONS = Resource("svc.dpu.nvidia.com/v1alpha1", "dpuserviceconfigurations")
TEMPLATES = Resource("svc.dpu.nvidia.com/v1alpha1", "dpuservicetemplates")
DPU_SERVICES = Resource("svc.dpu.nvidia.com/v1alpha1", "dpuservices")
DPUS = Resource("provisioning.dpu.nvidia.com/v1alpha1", "dpus")
DPU_CLUSTERS = Resource("provisioning.dpu.nvidia.com/v1alpha1", "dpuclusters")
DPU_NODES = Resource("provisioning.dpu.nvidia.com/v1alpha1", "dpunodes")

NAMESPACE = "dpf-operator-system"
CHART = "doca-telemetry"
PORT_NAME = "httpserverport"  # the chart's name for the port; DPF accepts any other and never becomes ready
HEADLESS = "None"
VERSION = "svc.dpu.nvidia.com/dpuservice-version"

# Our annotations, on the object that we patch. Later releases must read them; dts_service's notes give their values.
ADDED = "aifabric.telemetry/added-port"
SAVED_POLICY = "aifabric.telemetry/apply-node-effect"
STALE_VERSIONS = "aifabric.telemetry/stale-versions"

# What GitOps tools put on the objects that they keep equal to a source: a label, an annotation or a field manager.
_GITOPS_MARKS = {
    "Argo CD": {"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "argocd-controller"},
    "Flux": {"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"},
}


def title(obj: Json) -> str:
    return f"{obj['kind']} {obj['metadata']['namespace']}/{name_of(obj)}"


def annotation(obj: Json | None, key: str) -> str | None:
    return dig(obj, "metadata", "annotations", key)


def is_marked(obj: Json | None) -> bool:
    """Whether the object holds a change of ours."""
    return any(annotation(obj, key) is not None for key in (ADDED, SAVED_POLICY, STALE_VERSIONS))


def gitops_tool(obj: Json) -> str | None:
    metadata = obj["metadata"]
    marks = {*(metadata.get("labels") or {}), *(metadata.get("annotations") or {})}
    marks |= {entry.get("manager") for entry in metadata.get("managedFields") or []}
    return next((tool for tool, its in _GITOPS_MARKS.items() if its & marks), None)


def is_deleting(obj: Json) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def is_paused(service: Json) -> bool:
    return bool(dig(service, "spec", "paused"))


def is_configuration(obj: Json) -> bool:
    return obj["kind"] == "DPUServiceConfiguration"


def settings(obj: Json) -> Json:
    """The part with configPorts and helmChart, which a configuration holds one level deeper than a DPUService."""
    return (dig(obj, "spec", "serviceConfiguration") if is_configuration(obj) else obj.get("spec")) or {}


def config_ports(obj: Json) -> Json | None:
    return settings(obj).get("configPorts")


def named_port(holder: Json | None, port_name: str = PORT_NAME) -> Json | None:
    """The entry of that name in the `ports` of configPorts, a Service's spec or an EndpointSlice."""
    return next((port for port in dig(holder, "ports") or [] if port.get("name") == port_name), None)


def dts_port(obj: Json) -> Json | None:
    return named_port(config_ports(obj))
