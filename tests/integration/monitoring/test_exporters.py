"""Jobs for the stand-in exporters, on the real API server and Prometheus."""

from unittest import mock

import pytest

from tests.integration.monitoring import existing_stacks
from tests.lab.core import eventually
from tests.lab.exporters import Exporters
from tests.lab.exporters.fleet import NODES
from tests.modules import run

HOME = "monitoring"
ALL = ["dcgm", "spiderpool", "node_exporter"]


@pytest.fixture
def cluster(lab, monitoring, tmp_path):
    stacks, exporters = existing_stacks.Cluster(monitoring.api, tmp_path), Exporters(lab)
    stacks.operator(HOME)
    path = stacks.prometheus(HOME, "main", scrapeConfigSelector={}, serviceMonitorSelector={})
    exporters.start()
    yield stacks, path
    exporters.stop()
    stacks.clear()


def states(result):
    return {entry["name"]: entry["state"] for entry in result["exporters"]}


def test_each_pod_is_scraped_until_someone_else_does_it(cluster, monitoring, login):
    stacks, prometheus = cluster
    options = {**login, "exporters": ALL, "exporter_scrape_interval": 1, "wait_timeout": 60}

    def seen(label, query):
        return {series["metric"].get(label) for series in monitoring.query(query)}

    def wait_for_samples(count):
        up = 'count(up{job=~"aifabric-.*",node=~"worker.+",service="",pod=""} == 1)'
        eventually(lambda: [s["value"][1] for s in monitoring.query(up)] == [str(count)], "every pod's samples", 60)

    assert run("monitoring_content", **options, wait=False, check=True)["changed"]
    assert not run("monitoring_content", **login, state="absent")["changed"]

    first = run("monitoring_content", **options)
    assert states(first) == dict.fromkeys(ALL, "scraped")
    wait_for_samples(3 * len(NODES))
    pods = {node.pod for node in NODES}
    in_use = '{__name__=~"DCGM_FI_DEV_GPU_UTIL(_RATIO)?",namespace="training"}'
    eventually(lambda: pods <= seen("pod", in_use), "every pod's GPUs", 30)
    kept = seen("__name__", '{job="aifabric-node-exporter",__name__=~"node_.+"}')
    assert {"node_uname_info", "node_infiniband_state_id"} <= kept
    assert not run("monitoring_content", **options)["changed"]

    stacks.allow("limited", ["monitoring.coreos.com"], ["get", "list"])
    with mock.patch("ansible.module_utils.basic.AnsibleModule.warn") as warn:
        blind = run("monitoring_content", **options, impersonate_user="limited", wait=False)
    assert (blind["changed"], states(blind)) == (False, dict.fromkeys(ALL, "unknown"))
    assert str(warn.call_args_list).count("aifabric-telemetry-find-exporters") == 1

    theirs = {
        "selector": {"matchLabels": {"app.kubernetes.io/component": "spiderpool-agent"}},
        "namespaceSelector": {"matchNames": ["kube-system"]},
        "endpoints": [{"port": "metrics"}],
    }
    stacks.add("monitoring.coreos.com/v1", "ServiceMonitor", HOME, "theirs", spec=theirs)
    monitoring.api.patch(prometheus, {"spec": {"scrapeConfigSelector": None}})
    second = run("monitoring_content", **{**options, "exporters": ["dcgm", "spiderpool"]})
    assert states(second) == {"dcgm": "scraped", "spiderpool": "scraped_by_others"}
    assert {(obj["kind"], obj["namespace"]) for obj in second["objects"]} == {
        ("ServiceMonitor", HOME),
        ("Role", "gpu-operator"),
        ("RoleBinding", "gpu-operator"),
    }

    def as_monitor():
        ours = [t for t in monitoring.targets() if t["scrapePool"].startswith("serviceMonitor/")]
        return len(ours) == len(NODES) and [target["labels"] for target in ours]

    labels = eventually(as_monitor, "the ServiceMonitor's targets", 60)
    assert {tuple(sorted(target)) for target in labels} == {("instance", "job", "node")}

    removed = run("monitoring_content", **login, state="absent")
    assert [(bool(each["before"]), each["after"]) for each in removed["diff"]] == [(True, "")] * 3
