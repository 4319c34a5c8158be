"""The lab's monitoring stack: a test chart, stand-ins for the controllers and the operator, and the real Prometheus.

The cluster part starts it. In a test:

    monitoring = Monitoring(Lab.current())
    chart_archive()                            # the test chart as a .tgz, or LAB_CHART; chart_archive("71.0.0")
    with helm_repository(archive, ...) as url: # helm pull kube-prometheus-stack --repo URL
    with oci_registry(archive, ...) as ref:    # helm pull REF --plain-http
    with oci_registry(tls=lab) as ref:         # helm pull REF --ca-file api.ca_file(lab)
    monitoring.url()                           # the real Prometheus, once it is ready
    monitoring.query("up")                     # [{"metric": {...}, "value": [time, "1"]}]
    monitoring.targets()                       # the active targets, as Prometheus lists them
    monitoring.rules()                         # the loaded rules, with their health and their alerts
    monitoring.revisions(release, namespace)   # [{"revision": 1, "status": "deployed"}]
    monitoring.hold(); monitoring.release()    # between them nothing becomes ready and nothing is reloaded
    monitoring.reset()                         # no release, objects, claims, CRDs or Prometheus left

The cluster has a tainted node `control-plane`, a node `worker` and the default storage class `local-path`. A workload
that fits no node, or whose claim names no storage class that exists, never becomes ready.

Prometheus hands on discovered targets every 5 s, and first scrapes one at some point in its interval (30 s unless
set). So set a short `scrapeInterval`. LAB_PROMETHEUS names another binary. Its log is logs/prometheus.<ns>.<name>.log.

The real Alertmanager runs only for a release whose receivers are all webhooks inside the lab, such as
tests.lab.webhook.RECEIVER. Its log is logs/alertmanager.<ns>.<name>.log.

Not played: PodMonitors and a chart's own ServiceMonitors (stored, not scraped), further replicas and shards,
`routePrefix`, `listenLocal`, remote write, admission webhooks, and the Grafana program (its objects become ready).
"""

import sys

from tests.lab.cluster.api import Api
from tests.lab.monitoring import scheduling
from tests.lab.monitoring.charts import chart_archive, helm_repository, oci_registry
from tests.lab.monitoring.handle import PROCESS, Monitoring

__all__ = ["Monitoring", "chart_archive", "helm_repository", "oci_registry", "start"]


def start(lab):
    if not lab.pid(PROCESS):
        scheduling.seed(Api(lab))
        lab.spawn(PROCESS, [sys.executable, "-u", "-m", "tests.lab.monitoring"])
