#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: monitoring_content
short_description: Add scrape jobs, rules and dashboards to our stack or an existing one
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Keeps the scrape jobs C(dts-metrics) and C(ufm-telemetry), jobs for exporters, rules and dashboards in a namespace
    and under labels that the live Prometheus object and Grafana's sidecar select. Nothing of the stack is changed.
  - A job is a ScrapeConfig, or a ServiceMonitor where Prometheus takes none. A Role and a RoleBinding are added where
    Prometheus may not discover the targets.
  - What an omitted option stands for stays as it is. Several runs may register TIs at once; each changes only the
    hosts that it names.
  - The task succeeds when Prometheus has loaded the jobs and rules. Use M(aifabric.telemetry.monitoring_info) to wait
    for the samples.
options:
  state:
    description: V(absent) removes every object that this module or M(aifabric.telemetry.monitoring_tenants) made for
      the release, and no other.
    type: str
    choices: [present, absent]
    default: present
  dts_services:
    description:
      - The C(services) that M(aifabric.telemetry.dts_info) returns. An empty list removes the job.
      - Targets get the labels C(dpu_instance) and C(host_node), and their counters the DPU's name as C(dpu).
    type: list
    elements: dict
  dts_discovery:
    description:
      - V(endpointslice) follows DPF's new service names by itself.
      - V(srv) asks cluster DNS. It needs a run after each new service name. It is refused for a Service that is not
        headless, or whose DPUs do not fit in one DNS reply (about 500), and warns from 80% of that.
    type: str
    choices: [endpointslice, srv]
    default: endpointslice
  dts_scrape_interval:
    description: Seconds between two scrapes of a DPU.
    type: int
    default: 30
  dts_scrape_timeout:
    description: Seconds for one scrape of a DPU, at most the interval. The default is the interval, up to 10.
    type: int
  ti_hosts:
    description: The hosts whose targets are replaced. Those of all other hosts stay.
    type: list
    elements: dict
    suboptions:
      host:
        description: The host's name, compared without regard to case. It becomes the label C(ti_host).
        type: str
        required: true
      instances:
        description: All TIs of the host. With none, the host is removed.
        type: list
        elements: dict
        default: []
        suboptions:
          address:
            description: The name or IP address at which Prometheus reaches the TI. Not a loopback address.
            type: str
            required: true
          port:
            description: The TI's HTTP port.
            type: int
            required: true
          hca:
            description: The TI's HCA, for the label C(ti_hca).
            type: str
  ti_scrape_interval:
    description: Seconds between two scrapes of a TI. Like the next two options, it applies to all hosts.
    type: int
    default: 30
  ti_scrape_timeout:
    description: Seconds for one scrape of a TI, at most the interval. The default is the interval, up to 25.
    type: int
  ti_metrics_path:
    description: The path at which TIs serve their counters.
    type: str
    default: /metrics
  exporters:
    description:
      - All exporters to scrape, where the cluster runs them and this Prometheus has no other job for them. Our job
        for any other is removed.
      - Targets get the label C(node). Of V(node_exporter), only the InfiniBand series, ethtool's pause and
        per-priority discard counters and C(node_uname_info) are kept.
      - A warning names the setting to change where an exporter has the needed metrics off.
      - It needs the right to list Services and DaemonSets in all namespaces. Without it the task warns, and the jobs
        of the listed exporters stay as they are.
    type: list
    elements: str
    choices: [dcgm, spiderpool, node_exporter]
  exporter_scrape_interval:
    description: Seconds between two scrapes of an exporter. One scrape may take as long, up to 10.
    type: int
    default: 30
  rules:
    description:
      - All rule files, by name. Each is a list of Prometheus rule groups, or a mapping with that list under C(groups).
      - Each becomes a PrometheusRule. Those of earlier runs that are not listed are removed.
      - Mark text with braces C(!unsafe), so that Ansible leaves it alone.
    type: dict
  dashboards:
    description:
      - All Grafana dashboards, by name. Each is a JSON model, as text or as a mapping.
      - Each becomes a ConfigMap. Those of earlier runs that are not listed are removed.
    type: dict
  dashboard_folder:
    description: The dashboards' folder, where Grafana's sidecar has a folder annotation.
    type: str
    default: AI Fabric
  content_namespace:
    description:
      - The namespace for jobs and rules. It must exist, and Prometheus must select it.
      - By default it is the first that Prometheus selects of its own, O(namespace) and C(dpf-operator-system). The
        order is reversed for a Prometheus that enforces a namespace label, as OpenShift's does.
    type: str
  wait:
    description: Whether to wait until Prometheus's API shows the jobs and rules.
    type: bool
    default: true
  wait_timeout:
    description:
      - Seconds to wait for the stack, which another run may be installing, and then for Prometheus to load.
      - Check mode and removals do not wait.
    type: float
    default: 600
extends_documentation_fragment:
  - aifabric.telemetry.attributes
  - aifabric.telemetry.k8s
  - aifabric.telemetry.k8s.timeout
  - aifabric.telemetry.monitoring
  - aifabric.telemetry.monitoring.url
"""

EXAMPLES = r"""
- name: Find DTS
  aifabric.telemetry.dts_info:
  register: dts

- name: Scrape every DPU
  aifabric.telemetry.monitoring_content:
    dts_services: "{{ dts.services }}"

- name: Scrape the TI of gpu01, and stop scraping gpu02
  aifabric.telemetry.monitoring_content:
    ti_hosts:
      - host: gpu01
        instances:
          - {address: 192.0.2.11, port: 8123, hca: mlx5_0}
      - host: gpu02

- name: Scrape the GPU and RDMA exporters that nothing scrapes yet
  aifabric.telemetry.monitoring_content:
    exporters: [dcgm, spiderpool, node_exporter]

- name: Add an alert and a dashboard to one of several existing stacks
  aifabric.telemetry.monitoring_content:
    prometheus: observability/main
    rules:
      dpus:
        - name: dpus
          rules:
            - alert: DpuDown
              expr: up{job="dts-metrics"} == 0
              for: 5m
    dashboards:
      fabric: "{{ lookup('ansible.builtin.file', 'fabric.json') }}"
"""

RETURN = r"""
scrape_configs:
  description: The ScrapeConfigs that now hold the given jobs.
  returned: success
  type: list
  elements: str
  sample: [kube-prometheus-stack-ufm-telemetry]
objects:
  description: All objects that now hold the given jobs, rules and dashboards.
  returned: success
  type: list
  elements: dict
  sample:
    - {kind: ServiceMonitor, namespace: dpf-operator-system, name: kube-prometheus-stack-dts-metrics}
prometheus:
  description: The Prometheus object that they are for. Null when the task only removes.
  returned: success
  type: dict
  sample: {namespace: openshift-user-workload-monitoring, name: user-workload}
exporters:
  description: One entry for each installation of the listed exporters, and one for each that was not found.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The name in O(exporters).
      type: str
    namespace:
      description: Where it runs. Null for V(not_found) and V(unknown).
      type: str
    state:
      description:
        - V(scraped) by our job, or V(scraped_by_others).
        - V(no_service) and V(unusable) are not scraped, and a warning says why.
        - V(not_found), or V(unknown) when the user may not look for it.
      type: str
  sample:
    - {name: dcgm, namespace: gpu-operator, state: scraped}
removed_ti_hosts:
  description: The hosts, in lower case, whose last TI target was removed, or would be.
  returned: success
  type: list
  elements: str
not_loaded:
  description: The scrape pools and rule groups that Prometheus does not show.
  returned: when the wait for them ran out
  type: list
  elements: str
  sample: [scrape pool scrapeConfig/monitoring/kube-prometheus-stack-dts-metrics]
"""

from typing import Any

from ..module_utils.entry import run_module
from ..module_utils.kube import Kube
from ..module_utils.kube_options import kube_module
from ..module_utils.monitoring import dashboards, exporter_jobs, rules, ti_targets
from ..module_utils.monitoring.content import CONTENT_OPTIONS, Content, Request
from ..module_utils.monitoring.exporters import EXPORTERS
from ..module_utils.monitoring.scrape_jobs import DTS_DISCOVERY, DTS_JOB, TI_JOB, Job, srv_warnings

INSTANCE = {
    "address": {"type": "str", "required": True},
    "port": {"type": "int", "required": True},
    "hca": {"type": "str"},
}
HOST = {
    "host": {"type": "str", "required": True},
    "instances": {"type": "list", "elements": "dict", "default": [], "options": INSTANCE},
}
OPTIONS: dict[str, Any] = {
    **CONTENT_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "dts_services": {"type": "list", "elements": "dict"},
    "dts_discovery": {"type": "str", "choices": list(DTS_DISCOVERY), "default": "endpointslice"},
    "dts_scrape_interval": {"type": "int", "default": 30},
    "dts_scrape_timeout": {"type": "int"},
    "ti_hosts": {"type": "list", "elements": "dict", "options": HOST},
    "ti_scrape_interval": {"type": "int", "default": 30},
    "ti_scrape_timeout": {"type": "int"},
    "ti_metrics_path": {"type": "str", "default": "/metrics"},
    "exporters": {"type": "list", "elements": "str", "choices": list(EXPORTERS)},
    "exporter_scrape_interval": {"type": "int", "default": 30},
    "rules": {"type": "dict"},
    "dashboards": {"type": "dict"},
    "dashboard_folder": {"type": "str", "default": "AI Fabric"},
}


def request(params: dict[str, Any]) -> Request:
    given: dict[str, Any] = {"dashboard_folder": params["dashboard_folder"]}
    if params["dts_services"] is not None:
        interval = params["dts_scrape_interval"]
        job = Job(DTS_JOB, interval, params["dts_scrape_timeout"] or min(interval, 10))
        given["dts_spec"] = DTS_DISCOVERY[params["dts_discovery"]](job, params["dts_services"]) or {}
        given["dts_services"] = params["dts_services"]
    if params["ti_hosts"]:
        interval, path = params["ti_scrape_interval"], params["ti_metrics_path"]
        given["ti_job"] = Job(TI_JOB, interval, params["ti_scrape_timeout"] or min(interval, 25), path)
        given["ti_hosts"] = ti_targets.entries_by_host(params["ti_hosts"])
    if params["exporters"] is not None:
        given["exporters"] = exporter_jobs.jobs_for(params["exporters"], params["exporter_scrape_interval"])
    if params["rules"] is not None:
        given["rules"] = rules.parse(params["rules"])
    if params["dashboards"] is not None:
        given["dashboards"] = dashboards.parse(params["dashboards"])
    return Request(**given)


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    content = Content.from_options(Kube(params, params["timeout"]), params, check_mode)
    if params["state"] == "absent":
        return content.absent()
    result = content.present(request(params), params["wait_timeout"], wait=params["wait"])
    if params["dts_discovery"] == "srv":
        result["warnings"] += srv_warnings(params["dts_services"] or [])
    return result


def main() -> None:
    module = kube_module(OPTIONS)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
