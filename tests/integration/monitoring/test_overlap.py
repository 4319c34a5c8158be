"""A site that has its own stack, and perhaps its own job for DTS. The stacks are synthetic."""

import re
from unittest import mock

import pytest
import yaml

from tests.integration.monitoring import existing_stacks
from tests.integration.monitoring.existing_stacks import DPF
from tests.lab.cluster import DTS_PORTS, Dpf
from tests.lab.cluster.api import audit_mark, writes
from tests.lab.core import ROOT, eventually
from tests.modules import run
from tests.playbooks import play

GROUP = "monitoring.coreos.com/v1"
MAIN = f"/apis/{GROUP}/namespaces/{DPF}/prometheuses/main"


@pytest.fixture
def dpf(lab):
    dpf = Dpf(lab).reset()
    yield dpf
    dpf.reset().seed()


@pytest.fixture
def cluster(monitoring, login, dpf, tmp_path):
    stacks = existing_stacks.Cluster(monitoring.api, tmp_path)
    stacks.like_dpf()
    monitoring.api.patch(MAIN, {"spec": {"scrapeInterval": "1s"}})
    yield stacks
    run("monitoring_content", **login, state="absent")
    stacks.clear()


@pytest.fixture
def service(dpf, login):
    dpf.add_deployment("b", dpus=2, hostnames=False, config_ports=DTS_PORTS)  # the newest DPF writes Endpoints too
    return run("dts_info", **login)["services"][0]


@pytest.fixture
def add(login, service):
    def add():
        """Whether we have a job now, and the warnings."""
        with mock.patch("ansible.module_utils.basic.AnsibleModule.warn") as warn:
            result = run("monitoring_content", **login, dts_services=[service], dts_scrape_interval=1, wait_timeout=60)
        return bool(result["objects"]), str(warn.call_args_list)

    return add


def wait_for_jobs(monitoring, *jobs):
    def look():
        found = sorted((target["labels"]["job"], target["health"]) for target in monitoring.targets())
        print(found)
        return found == [(job, "up") for job in sorted(jobs * 2)]

    eventually(look, f"two DPUs in each of {jobs}", 60, 0.5)


def require_fresh(login, service):
    names = [target["dpu_instance"] for target in service["targets"]]
    assert run("monitoring_info", **login, expected_dpus=names, wait_timeout=30)["fresh_dpus"] == names


def test_the_guides_job_replaces_ours(cluster, monitoring, login, service, add):
    assert add() == (True, "[]")
    name = {"source_labels": ["__address__"], "target_label": "dpu_instance", "regex": r"([^.]+)\..*"}
    job = {"job_name": "dts-metrics", "dns_sd_configs": [{"names": [service["srv_name"]]}], "relabel_configs": [name]}
    job["fallback_scrape_protocol"] = "PrometheusText0.0.4"  # the stand-in sends no content type
    cluster.add("v1", "Secret", DPF, "jobs", stringData={"jobs": yaml.safe_dump([job])})
    monitoring.api.patch(MAIN, {"spec": {"additionalScrapeConfigs": {"name": "jobs", "key": "jobs"}}})
    wait_for_jobs(monitoring, "dts-metrics", "dts-metrics")

    has_job, warnings = add()
    assert (has_job, "when DPF renames the service" in warnings) == (False, True)
    wait_for_jobs(monitoring, "dts-metrics")
    require_fresh(login, service)
    assert not add()[0]


def test_a_service_monitor_gets_no_second_job_and_the_manuals_labels_make_it_ours(
    cluster, monitoring, login, service, add
):
    selector = {"matchExpressions": [{"key": "dpu.nvidia.com/exposed-port-for-dpucluster", "operator": "Exists"}]}
    endpoint = {"port": service["port_name"]}
    spec = {"selector": selector, "endpoints": [endpoint], "fallbackScrapeProtocol": "PrometheusText0.0.4"}
    theirs = cluster.add(GROUP, "ServiceMonitor", DPF, "theirs", spec=spec)
    wait_for_jobs(monitoring, service["name"])
    has_job, warnings = add()
    assert (has_job, f"serviceMonitor/{DPF}/theirs" in warnings, "relabelings" in warnings) == (False, True, True)

    advice = re.search(r"```yaml\n(relabelings:.*?)```", (ROOT / "docs/kubernetes.md").read_text(), re.S)[1]
    monitoring.api.patch(theirs, {"spec": {"endpoints": [{**endpoint, **yaml.safe_load(advice)}]}})
    wait_for_jobs(monitoring, "dts-metrics")
    assert add() == (False, "[]")
    require_fresh(login, service)

    monitoring.api.delete(theirs)
    assert add() == (True, "[]")


def test_a_setting_that_cannot_be_applied_stops_the_run_before_dts_is_exposed(lab, cluster, dpf, login, tmp_path):
    dpf.add_deployment("b", dpus=2)
    inventory = tmp_path / "hosts.ini"
    inventory.write_text("[dpf_clusters]\ndpf\n[monitoring_clusters]\nstack\n")
    variables = {"telemetry_kubeconfig": login["kubeconfig"], "monitoring_retention": "90d"}
    mark = audit_mark(lab)
    refused = play("dpu_monitoring", inventory=inventory, variables=variables, succeed=False)
    assert writes(lab, since=mark) == []
    assert "monitoring_retention" in refused.failures()
    assert "alertmanager.enabled" in refused.failures()
