#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: monitoring_content
short_description: Make the stack's Prometheus scrape DTS and the TIs
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Keeps the scrape jobs C(dts-metrics) and C(ufm-telemetry) as ScrapeConfigs, labelled so that the live Prometheus
    object selects them. A job whose option is omitted stays as it is.
  - Several runs may register TIs at once. Each changes only the hosts that it names.
  - Use M(aifabric.telemetry.monitoring_info) to wait for the samples.
options:
  state:
    description: V(absent) removes every object that this module made for the release, and no other.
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
  wait_timeout:
    description:
      - Seconds to wait for the stack and its CRDs, which another run may be installing.
      - Check mode and removals do not wait.
    type: float
    default: 600
extends_documentation_fragment:
  - aifabric.telemetry.attributes
  - aifabric.telemetry.k8s
  - aifabric.telemetry.k8s.timeout
  - aifabric.telemetry.monitoring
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
"""

RETURN = r"""
scrape_configs:
  description: The ScrapeConfigs that now hold the given jobs.
  returned: success
  type: list
  elements: str
  sample: [kube-prometheus-stack-ufm-telemetry]
"""

from typing import Any

from ..module_utils.entry import run_module
from ..module_utils.kube import Kube
from ..module_utils.kube_options import kube_module
from ..module_utils.monitoring.content import Content, Planner, ti_planner
from ..module_utils.monitoring.objects import STACK_OPTIONS, Stack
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
    **STACK_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "dts_services": {"type": "list", "elements": "dict"},
    "dts_discovery": {"type": "str", "choices": list(DTS_DISCOVERY), "default": "endpointslice"},
    "dts_scrape_interval": {"type": "int", "default": 30},
    "dts_scrape_timeout": {"type": "int"},
    "ti_hosts": {"type": "list", "elements": "dict", "options": HOST},
    "ti_scrape_interval": {"type": "int", "default": 30},
    "ti_scrape_timeout": {"type": "int"},
    "ti_metrics_path": {"type": "str", "default": "/metrics"},
    "wait_timeout": {"type": "float", "default": 600},
}


def planners(params: dict[str, Any]) -> dict[str, Planner]:
    found: dict[str, Planner] = {}
    if params["dts_services"] is not None:
        interval = params["dts_scrape_interval"]
        job = Job(DTS_JOB, interval, params["dts_scrape_timeout"] or min(interval, 10))
        spec = DTS_DISCOVERY[params["dts_discovery"]](job, params["dts_services"])
        found[DTS_JOB] = lambda live: spec
    if params["ti_hosts"]:
        interval = params["ti_scrape_interval"]
        job = Job(TI_JOB, interval, params["ti_scrape_timeout"] or min(interval, 25), params["ti_metrics_path"])
        found[TI_JOB] = ti_planner(job, params["ti_hosts"])
    return found


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    content = Content(Kube(params, params["timeout"]), Stack(params["namespace"], params["release"]), check_mode)
    if params["state"] == "absent":
        return content.absent()
    result = content.present(planners(params), params["wait_timeout"])
    if params["dts_discovery"] == "srv":
        result["warnings"] += srv_warnings(params["dts_services"] or [])
    return result


def main() -> None:
    module = kube_module(OPTIONS)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
