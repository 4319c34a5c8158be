"""DPF publishes a service's ports only while it has one DPUCluster, counted over all namespaces."""

from __future__ import annotations

from ..errors import listing
from ..kube.client import Forbidden, KindMissing, Kube, dig
from .fleet import read_if_allowed
from .objects import DPU_CLUSTERS, DPUS
from .ports import PortRefused


def require_one(kube: Kube, namespace: str, warnings: list[str]) -> None:
    try:
        found = [item["metadata"] for item in kube.list(DPU_CLUSTERS, None)]
    except KindMissing:
        return
    except Forbidden as error:
        warnings.append(f"Only the DPUClusters that DPUs have joined were counted. {error}")
        dpus = read_if_allowed(kube, DPUS, namespace, warnings, "No DPUCluster could be counted.")
        found = [dig(dpu, "spec", "cluster") or {} for dpu in dpus]
    names = sorted({f"{item.get('namespace')}/{item['name']}" for item in found if item.get("name")})
    if len(names) > 1:
        raise PortRefused(
            f"DPF has {len(names)} DPUClusters ({listing(names)}), and publishes no ports while it has more than one. "
            "DTS would restart and then never be ready. Nothing was written. Delete a DPUCluster that is not in use, "
            "or scrape the DPUs from a Prometheus inside each DPU cluster."
        )
