"""DPF and the monitoring stack: the changes that seeds ask for, and what is judged on them."""

import ssl
import time
from urllib.parse import urlsplit

from tests.integration.faults.judging import require, require_soon
from tests.integration.faults.seeds import API
from tests.lab import cluster, inventory
from tests.lab.cluster import Dpf, api
from tests.lab.monitoring import Monitoring, objects

RELEASE = "kube-prometheus-stack"
DPUS_UP = 'up{dpu_instance!=""} == 1'


class Cluster:
    playbook = "dpu_monitoring"

    def __init__(self, lab, relays, folder):
        cluster.start(lab)
        self.lab, self._folder = lab, folder
        self._dpf, self._monitoring = Dpf(lab), Monitoring(lab)
        server_tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        server_tls.load_cert_chain(api.folder(lab) / "server.crt", api.folder(lab) / "server.key")
        server = urlsplit(api.SERVER)
        port = relays.tcp(
            API, server.hostname, server.port, server_tls, ssl.create_default_context(cafile=api.ca_file(lab))
        )
        self._kubeconfig = folder / "kubeconfig"
        self._kubeconfig.write_text(api.kubeconfig(lab).read_text().replace(api.SERVER, f"https://127.0.0.1:{port}"))

    def reset(self):
        self._monitoring.reset()
        self._dpf.reset().seed()
        self._retention, self._interval = 10, 2
        self._recover = False

    def inventory(self, name, request_limit, wait_limit):
        return inventory.write(
            self.lab,
            self._folder / name,
            fabric=False,
            telemetry_kubeconfig=self._kubeconfig,
            dts_auth={"timeout": request_limit},
            dts_wait_timeout=2 * wait_limit,
            monitoring_request_timeout=request_limit,
            monitoring_wait_timeout=3 * wait_limit,
            monitoring_helm_timeout=wait_limit,
            monitoring_retention=f"{self._retention}d",
            monitoring_dts_scrape_interval=self._interval,
            monitoring_recover=self._recover,
            monitoring_content=["rules"],
            monitoring_exporters=[],
        )

    def prepare(self, scenario, deploy):
        self._require_scrapes()
        self._noted_at = time.time()
        self._samples = self._past_samples()
        require(self._samples, "Prometheus has no samples to lose")
        if scenario.change == "helm_values":
            self._retention += 1
        elif scenario.change == "scrape_interval":
            self._interval = 3 if self._interval == 2 else 2
        else:
            path = self._dpf.path("DPUServiceConfiguration", "dts")
            self._dpf.api.patch(path, {"spec": {"serviceConfiguration": {"configPorts": None}}})
            self._dpf.settle()
        self._node_effects = self._dpf.node_effects()

    def judge_harm(self, scenario, said_ok):
        self._require_data()
        # No run can tell a dead Helm from a slow one, so it asks for this variable, or waits for several minutes.
        self._recover = self._release_status().startswith("pending-")
        require(not self._recover or scenario.kind == "kill" or scenario.lasting, "the release was left locked")
        if said_ok:
            self._require_change()
        if said_ok or scenario.change != "expose_dts":
            self._require_scrapes()

    def judge_end(self):
        self._recover = False
        self._require_change()
        self._require_scrapes()
        self._require_data()

    def _release_status(self):
        return self._monitoring.revisions(RELEASE, RELEASE)[-1]["status"]

    def _past_samples(self):
        series = self._monitoring.query('up{dpu_instance!=""}[10s]', time=self._noted_at)
        return {(str(each["metric"]), *sample) for each in series for sample in each["values"]}

    def _require_data(self):
        require(self._samples <= self._past_samples(), "Prometheus lost samples")
        require(self._dpf.node_effects() == self._node_effects, "DPF drained a host")

    def _require_scrapes(self):
        def scraped():
            young = self._monitoring.query(f"({DPUS_UP}) and time() - timestamp(up) < 5")
            return {series["metric"]["dpu_instance"] for series in young}

        require_soon(scraped, "Prometheus to scrape every DPU", set(self._dpf.dpu_names()), seconds=60)

    def _require_change(self):
        (prometheus,) = self._monitoring.api.list(objects.PROMETHEUSES)
        require(prometheus["spec"]["retention"] == f"{self._retention}d", "Prometheus has its old retention")
        require(self._release_status() == "deployed", "the release is not deployed")
        jobs = [job for job in self._monitoring.api.list(objects.SCRAPE_CONFIGS) if "dts" in job["metadata"]["name"]]
        intervals = {job["spec"]["scrapeInterval"] for job in jobs}
        require(intervals == {f"{self._interval}s"}, f"DTS is scraped every {intervals}")
