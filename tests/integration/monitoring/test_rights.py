"""The playbooks beside DPF's own stack, with no more than the Roles of rbac/attach.yml."""

import os

from tests.integration.monitoring.existing_stacks import DPF, Cluster
from tests.lab import inventory, observe, rights
from tests.lab.cluster import Dpf
from tests.playbooks import play

RULES = {"ours": [{"name": "ours", "rules": [{"record": "job:up:sum", "expr": "sum by (job) (up)"}]}]}


def test_site_attaches_and_remove_detaches(lab, monitoring, tmp_path):
    dpf, cluster = Dpf(lab).reset().seed(), Cluster(monitoring.api, tmp_path)
    cluster.like_dpf()
    rights.apply(lab)
    variables = {
        "telemetry_kubeconfig": os.path.relpath(rights.kubeconfig_of(lab, "attach")),
        "monitoring_helm_binary": "/nonexistent/helm",
        "monitoring_rules": RULES,
        "monitoring_dashboards": {"ours": {"title": "Synthetic"}},
    }
    folder = inventory.write(lab, tmp_path / "inventory", fabric=False, **variables)
    try:
        refused = play("dpu_monitoring", "--limit", "monitoring", inventory=folder, succeed=False).failures()
        assert f"in namespace {DPF}" in refused
        assert "aifabric-telemetry-" in refused

        rights.bind_in(lab, "attach", DPF)
        assert play("site", inventory=folder).hosts("changed") == {"dpf", "monitoring"}
        assert observe.scraped(lab, "dts-metrics", "dpu_instance") == sorted(dpf.dpu_names())
        assert monitoring.api.list(f"/apis/monitoring.coreos.com/v1/namespaces/{DPF}/prometheusrules")

        play("remove", "-e", "telemetry_remove=dts,monitoring", inventory=folder)
        assert monitoring.api.list(f"/apis/monitoring.coreos.com/v1/namespaces/{DPF}/prometheusrules") == []
        assert monitoring.query("vector(1)")
        assert dpf.node_effects() == []
    finally:
        cluster.clear()
        dpf.reset().seed()
