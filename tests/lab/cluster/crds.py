"""Minimal CRDs with the rules of DPF's that a client can run into. LAB_CRDS names a folder of real ones instead."""

import os
from pathlib import Path

from tests.lab.cluster import kinds
from tests.lab.cluster.api import CRDS, folder, read_documents
from tests.lab.core import LabError, eventually

TEXT = {"type": "string"}
NUMBER = {"type": "integer"}
FLAG = {"type": "boolean"}
FREE_FORM = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
SERVICE_KEY = {**TEXT, "minLength": 1, "maxLength": 28}


def record(required=None, **optional):
    schema = {"type": "object", "properties": {**(required or {}), **optional}}
    return {**schema, "required": list(required)} if required else schema


def list_of(items):
    return {"type": "array", "items": items}


def map_of(values):
    return {"type": "object", "additionalProperties": values}


def checked(schema, rule, message):
    return {**schema, "x-kubernetes-validations": [{"rule": rule, "message": message}]}


PORTS = list_of(
    record(
        {"name": {**TEXT, "pattern": "^[a-z0-9-]+$"}, "port": NUMBER, "protocol": {**TEXT, "enum": ["TCP", "UDP"]}},
        nodePort=NUMBER,
    )
)
SERVICE_TYPE = {**TEXT, "enum": ["NodePort", "ClusterIP", "None"], "default": "NodePort"}
CONFIG_PORTS = checked(
    record({"serviceType": checked(SERVICE_TYPE, "self == oldSelf", "Value is immutable"), "ports": PORTS}),
    "self.serviceType == 'NodePort' || self.ports.all(port, !has(port.nodePort))",
    "nodePort can only be set when serviceType is NodePort",
)
UPGRADE_POLICY = {**record(applyNodeEffect={**FLAG, "default": True}), "default": {}}
CHART = record({"source": record({"repoURL": TEXT, "version": TEXT}, chart=TEXT, releaseName=TEXT)}, values=FREE_FORM)
CONDITION = record(
    dict.fromkeys(("type", "status", "reason", "message", "lastTransitionTime"), TEXT), observedGeneration=NUMBER
)
PROGRESS = {"conditions": list_of(CONDITION), "observedGeneration": NUMBER}


def _service_settings(old, required=None, **optional):
    optional.update(deployInCluster=FLAG, serviceDaemonSet=FREE_FORM)
    if old:
        return record(required, **optional)
    return checked(
        record(required, configPorts=CONFIG_PORTS, **optional),
        "!has(self.configPorts) || !has(self.deployInCluster) || !self.deployInCluster",
        "configPorts cannot be set when deployInCluster is true",
    )


def _schemas(old):
    """The spec and the status of each kind."""
    dpus = record({"bfb": TEXT, "flavor": TEXT}, nodeEffect=FREE_FORM, dpuSets=list_of(FREE_FORM))
    services = map_of(record(serviceTemplate=TEXT, serviceConfiguration=TEXT))
    configuration = record(
        {"deploymentServiceName": SERVICE_KEY, **({} if old else {"upgradePolicy": UPGRADE_POLICY})},
        serviceConfiguration=_service_settings(old, helmChart=record(values=FREE_FORM)),
        interfaces=list_of(FREE_FORM),
    )
    dpu = record(
        dict.fromkeys(("dpuNodeName", "dpuDeviceName", "serialNumber", "bfb"), TEXT),
        dpuFlavor=TEXT,
        nodeEffect=FREE_FORM,
        cluster=record(name=TEXT, namespace=TEXT),
    )
    return {
        "DPUDeployment": (
            record({"dpus": dpus, "services": services}, revisionHistoryLimit={**NUMBER, "default": 10}),
            record(**PROGRESS),
        ),
        "DPUServiceConfiguration": (configuration, record()),
        "DPUServiceTemplate": (record({"deploymentServiceName": SERVICE_KEY, "helmChart": CHART}), record()),
        "DPUService": (
            _service_settings(old, {"helmChart": CHART}, paused=FLAG, serviceID=TEXT),
            record(**PROGRESS, **({} if old else {"configPorts": map_of(PORTS)})),
        ),
        "DPU": (dpu, record(phase=TEXT, addresses=list_of(record({"type": TEXT, "address": TEXT})), **PROGRESS)),
        "DPUNode": (record(dpus=list_of(record({"name": TEXT}))), record(kubeNodeRef=TEXT)),
        "DPUCluster": (record({"type": TEXT}, maxNodes={**NUMBER, "default": 1000}), record(phase=TEXT)),
    }


def name_of(kind):
    return f"{kinds.plural(kind)}.{kinds.GROUPS[kind]}"


def _definition(kind, spec, status):
    version = {"name": kinds.VERSION, "served": True, "storage": True, "subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name_of(kind)},
        "spec": {
            "group": kinds.GROUPS[kind],
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": kinds.plural(kind)},
            "versions": [{**version, "schema": {"openAPIV3Schema": record(spec=spec, status=status)}}],
        },
    }


def current(lab):
    """The CRDs that this lab started with."""
    choice = folder(lab) / "crd-folder"
    if not choice.exists():
        choice.write_text(str(Path(os.environ["LAB_CRDS"]).resolve()) if os.environ.get("LAB_CRDS") else "")
    if not choice.read_text():
        return [_definition(kind, *schemas) for kind, schemas in _schemas(old=False).items()]
    files = sorted(Path(choice.read_text()).glob("*.yaml*"))
    if not files:
        raise LabError(f"LAB_CRDS is {choice.read_text()}, which holds no YAML file.")
    return [crd for file in files for crd in read_documents(file)]


def too_old():
    """The two kinds that differ in a DPF without configPorts and upgradePolicy."""
    schemas = _schemas(old=True)
    return [_definition(kind, *schemas[kind]) for kind in ("DPUServiceConfiguration", "DPUService")]


def installed_schema(api, kind):
    crd = api.get(f"{CRDS}/{name_of(kind)}")
    return crd and crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]


def install(api, definitions):
    """Also waits until a changed schema is in force, which `Established` does not tell."""
    api.install_crds(definitions)
    chart = {"source": {"repoURL": "https://charts.example.com", "version": "1"}}
    ports = {"configPorts": {"serviceType": "None", "ports": []}}
    probes = {
        "DPUService": {"helmChart": chart, **ports},
        "DPUServiceConfiguration": {"deploymentServiceName": "probe", "serviceConfiguration": ports},
    }
    for kind, spec in probes.items():
        probe = kinds.manifest(kind, "default", "probe", spec=spec)
        expected = "configPorts" in str(installed_schema(api, kind))
        eventually(lambda probe=probe, expected=expected: _accepts(api, probe) == expected, f"the schema of {kind}")


def _accepts(api, obj):
    try:
        return bool(api.apply(obj, dryRun="All"))
    except LabError:
        return False


def remove(api, definitions):
    paths = [api.path_of(crd) for crd in definitions]
    for path in paths:
        api.delete(path)
    eventually(lambda: not any(map(api.get, paths)), "DPF's CRDs to go")
    eventually(lambda: not any(api.get(f"/apis/{group}") for group in set(kinds.GROUPS.values())), "DPF's API to go")


def fit(value, schema):
    """Drop what the schema lacks or types otherwise, so that one description of an object suits every DPF release."""
    if not isinstance(value, dict) or "properties" not in schema:
        return value
    types = {dict: "object", list: "array", bool: "boolean", int: "integer", str: "string"}
    known = schema["properties"]
    return {
        key: fit(item, known[key]) for key, item in value.items() if known.get(key, {}).get("type") == types[type(item)]
    }
