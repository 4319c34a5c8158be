"""DPF's DPUs as inventory hosts."""

from __future__ import annotations

import re

from ...module_utils.dpf.fleet import Dpu, Fleet, read_dpu_nodes
from ...module_utils.dpf.objects import DPUS
from ...module_utils.errors import TelemetryError
from ...module_utils.kube.client import Json, KindMissing, Kube, dig, name_of

GROUP = "dpus"
_GROUPED_BY = ("dpu_cluster", "dpu_phase", "dpu_host")


def read_hosts(kube: Kube, namespace: str) -> Json:
    """`hosts`, the variables of each DPU by its name, and `warnings`. It is plain JSON, for the inventory cache."""
    try:
        dpus = sorted(kube.list(DPUS, namespace), key=name_of)
    except KindMissing:
        raise TelemetryError(
            f"{kube.source} has no DPF: the CRD {DPUS} is not installed. "
            "Use the kubeconfig and context of DPF's management cluster."
        ) from None
    warnings = [] if dpus else [f"{kube.source} has no DPUs in namespace {namespace}. Check namespace."]
    fleet = Fleet([], read_dpu_nodes(kube, namespace, warnings))
    return {"hosts": {name_of(obj): _variables(obj, fleet) for obj in dpus}, "warnings": warnings}


def _variables(obj: Json, fleet: Fleet) -> Json:
    dpu, phase = Dpu.of(obj), dig(obj, "status", "phase")
    address = next(iter(dpu.addresses), None)
    return {
        **({"ansible_host": address} if address else {}),
        "dpu_address": address,
        "dpu_namespace": obj["metadata"]["namespace"],
        "dpu_cluster": dig(obj, "spec", "cluster", "name") or None,
        "dpu_phase": phase,
        "dpu_ready": phase == "Ready",
        "dpu_host": dpu.host,
        "dpu_host_node": fleet.node_of(dpu.host),
        "dpu_serial_number": dig(obj, "spec", "serialNumber"),
        "dpu_pci_address": dig(obj, "spec", "pciAddress"),
        "dpu_bfb": dig(obj, "spec", "bfb"),
        "dpu_flavor": dig(obj, "spec", "dpuFlavor"),
        "dpu_labels": dig(obj, "metadata", "labels") or {},
    }


def groups_of(variables: Json) -> list[str]:
    values = {name: variables[name] for name in _GROUPED_BY if variables[name]}
    return [re.sub("[^a-z0-9]", "_", f"{name}_{value}".lower()) for name, value in values.items()]
