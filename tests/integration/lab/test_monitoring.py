"""The lab's monitoring stack, driven by Helm alone."""

import subprocess

import pytest

from tests.lab.cluster.api import Api, ca_file, kubeconfig
from tests.lab.core import eventually
from tests.lab.monitoring import Monitoring, chart_archive, helm_repository, oci_registry
from tests.lab.monitoring.charts import chart_version

RELEASE = NAMESPACE = "kube-prometheus-stack"
SERVICE = f"{RELEASE}-prometheus"
PROMETHEUSES = "/apis/monitoring.coreos.com/v1/prometheuses"


@pytest.fixture
def monitoring(lab):
    monitoring = Monitoring(lab)
    monitoring.reset()
    yield monitoring
    monitoring.reset()


def helm(*arguments):
    subprocess.run(["helm", *arguments], check=True, timeout=120)


def scrape_config(name, labels, **spec):
    """Discovers Prometheus itself, which takes its own account's rights."""
    own_slice = {"role": "EndpointSlice", "label": f"kubernetes.io/service-name={SERVICE}"}
    discovery = {"role": "EndpointSlice", "namespaces": {"names": [NAMESPACE]}, "selectors": [own_slice]}
    return {
        "apiVersion": "monitoring.coreos.com/v1alpha1",
        "kind": "ScrapeConfig",
        "metadata": {"name": name, "namespace": NAMESPACE, "labels": labels},
        "spec": {"jobName": name, "scrapeInterval": "1s", "kubernetesSDConfigs": [discovery], **spec},
    }


def test_prometheus_scrapes_what_it_selects_and_answers_through_the_proxy(lab, monitoring):
    api = Api(lab)
    install = ["install", RELEASE, chart_archive(), "--namespace", NAMESPACE, "--create-namespace", "--wait"]
    helm(*install, "--kubeconfig", kubeconfig(lab), "--timeout=60s")
    selected = {"release": RELEASE}
    api.apply(scrape_config("unlabelled", {}))
    api.apply(scrape_config("invalid", selected, relabelings=[{"action": "keep", "regex": "("}]))
    api.apply(scrape_config("labelled", selected, fallbackScrapeProtocol="PrometheusText0.0.4"))

    eventually(lambda: monitoring.query("up == 1"), "a scrape", 30)

    assert [target["scrapePool"] for target in monitoring.targets()] == [f"scrapeConfig/{NAMESPACE}/labelled"]
    for service in (f"{SERVICE}:9090", f"{SERVICE}:http-web", "prometheus-operated:9090"):
        reply = api.get(f"/api/v1/namespaces/{NAMESPACE}/services/{service}/proxy/api/v1/query", query="up")
        assert [sample["metric"]["job"] for sample in reply["data"]["result"]] == ["labelled"]
    conditions = api.list(PROMETHEUSES)[0]["status"]["conditions"]
    assert {c["type"]: c["status"] for c in conditions} == {"Available": "True", "Reconciled": "True"}
    assert monitoring.revisions(RELEASE, NAMESPACE) == [{"revision": 1, "status": "deployed"}]


def test_helm_pulls_the_chart_from_each_source(lab, tmp_path):
    with helm_repository() as url, oci_registry() as plain, oci_registry(tls=lab) as secure:
        for source in ([RELEASE, "--repo", url], [plain, "--plain-http"], [secure, "--ca-file", ca_file(lab)]):
            helm("pull", *source, "--version", chart_version(), "--destination", tmp_path)
            pulled = tmp_path / chart_archive().name
            assert pulled.read_bytes() == chart_archive().read_bytes()
            pulled.unlink()
