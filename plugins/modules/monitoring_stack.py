#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: monitoring_stack
short_description: Install or remove the kube-prometheus-stack Helm release
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Compares the release's chart and values with the wanted ones, and runs Helm only when they differ or the release
    has failed. An unchanged run needs no chart repository.
  - Fetches and renders the chart, and tries its objects as dry runs, before the first write.
  - Creates the CRDs that the cluster lacks, and never changes or deletes one.
  - Refuses to install a second Prometheus Operator.
  - Succeeds when the Prometheus object is available in its current generation.
options:
  state:
    description: With V(absent), the namespace, the CRDs, the volumes and the Grafana password stay.
    type: str
    choices: [present, absent]
    default: present
  purge_data:
    description: With O(state=absent), also delete the volume claims and the Grafana password.
    type: bool
    default: false
  adopt:
    description: Upgrade or remove a release of this name that something else installed. Its values are replaced.
    type: bool
    default: false
  chart:
    description: A name in O(chart_repository), an C(oci://) reference without a tag, or the path of an archive.
    type: str
    default: kube-prometheus-stack
  chart_repository:
    description: The repository's URL.
    type: str
    default: https://prometheus-community.github.io/helm-charts
  chart_version:
    description: An exact version, with or without a leading C(v). An archive's own version counts instead.
    type: str
    default: 70.4.1
  chart_ca_cert:
    description: The file of the CA of the repository or registry.
    type: path
  chart_plain_http:
    description: Reach the OCI registry without TLS.
    type: bool
    default: false
  storage_class:
    description: The class of the three volumes. An empty text means the cluster's default class.
    type: str
    default: local-path
  storage_size:
    description: The size of each volume when it is created.
    type: str
    default: 10Gi
  node_selector:
    description: The labels of the nodes to run on. The default is the control plane, and V({}) is any node.
    type: dict
  tolerations:
    description: The pods' tolerations. The default tolerates the control plane's taints.
    type: list
    elements: dict
  service_type:
    description: The type of the Services of Prometheus, Alertmanager and Grafana.
    type: str
    choices: [ClusterIP, NodePort, LoadBalancer]
    default: NodePort
  node_exporter:
    description: Whether to run node-exporter.
    type: bool
    default: false
  kube_state_metrics:
    description: Whether to run kube-state-metrics.
    type: bool
    default: false
  values:
    description:
      - Chart values, merged over ours. Mappings merge key by key, lists replace, and a null removes a key.
      - What looks like a secret, by its name or its shape, is hidden in diffs and messages.
    type: dict
    default: {}
  helm_binary:
    description: The Helm program, by name or path.
    type: str
    default: helm
  helm_timeout:
    description: Seconds for Helm to fetch the chart, and again to deploy or uninstall it.
    type: float
    default: 600
  wait_timeout:
    description: Seconds to wait for Prometheus to be available.
    type: float
    default: 600
requirements:
  - Helm 3.13 or later, or Helm 4
extends_documentation_fragment:
  - aifabric.telemetry.attributes
  - aifabric.telemetry.k8s
  - aifabric.telemetry.k8s.timeout
  - aifabric.telemetry.monitoring
"""

EXAMPLES = r"""
- name: Install the stack from an archive, with images from a mirror
  aifabric.telemetry.monitoring_stack:
    chart: /srv/charts/kube-prometheus-stack-70.4.1.tgz
    storage_class: fast
    values:
      global:
        imageRegistry: registry.example.com

- name: Remove the stack and its data
  aifabric.telemetry.monitoring_stack:
    state: absent
    purge_data: true
"""

RETURN = r"""
chart_version:
  description: The version of the release's chart.
  returned: when O(state=present)
  type: str
  sample: 70.4.1
revision:
  description: The release's revision.
  returned: when O(state=present)
  type: int
reasons:
  description: Why the task changes something.
  returned: when O(state=present)
  type: list
  elements: str
  sample: [values differ]
grafana_secret:
  description: The Secret with Grafana's C(admin-user) and C(admin-password). Null when O(values) bring their own.
  returned: when O(state=present)
  type: str
  sample: kube-prometheus-stack-grafana-admin
purged:
  description: The claims and the Secret that O(purge_data) deleted.
  returned: when O(state=absent)
  type: list
  elements: str
"""

import signal
import sys
from dataclasses import fields
from typing import Any

from ..module_utils.entry import run_module
from ..module_utils.kube import Kube
from ..module_utils.kube_options import kube_module
from ..module_utils.monitoring import chart, masking
from ..module_utils.monitoring.helm import helm_session
from ..module_utils.monitoring.objects import CHART_NAME, STACK_OPTIONS, Stack
from ..module_utils.monitoring.release import Installer
from ..module_utils.monitoring.stored_data import grafana_secret_name
from ..module_utils.monitoring.values import Settings, chart_values

OPTIONS: dict[str, Any] = {
    **STACK_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "purge_data": {"type": "bool", "default": False},
    "adopt": {"type": "bool", "default": False},
    "chart": {"type": "str", "default": CHART_NAME},
    "chart_repository": {"type": "str", "default": chart.REPOSITORY},
    "chart_version": {"type": "str", "default": chart.VERSION},
    "chart_ca_cert": {"type": "path"},
    "chart_plain_http": {"type": "bool", "default": False},
    "storage_class": {"type": "str", "default": Settings.storage_class},
    "storage_size": {"type": "str", "default": Settings.storage_size},
    "node_selector": {"type": "dict"},
    "tolerations": {"type": "list", "elements": "dict"},
    "service_type": {"type": "str", "choices": ["ClusterIP", "NodePort", "LoadBalancer"], "default": "NodePort"},
    "node_exporter": {"type": "bool", "default": False},
    "kube_state_metrics": {"type": "bool", "default": False},
    "values": {"type": "dict", "default": {}, "no_log": True},
    "helm_binary": {"type": "str", "default": "helm"},
    "helm_timeout": {"type": "float", "default": 600},
    "wait_timeout": {"type": "float", "default": 600},
}


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    stack = Stack(params["namespace"], params["release"])
    kube = Kube(params, params["timeout"])
    with helm_session(params["helm_binary"], kube.kubeconfig, stack, params["timeout"]) as helm:
        limits = params["helm_timeout"], params["wait_timeout"]
        installer = Installer(kube, helm, stack, params["adopt"], *limits, check_mode)
        if params["state"] == "absent":
            return installer.absent(purge_data=params["purge_data"])
        source = chart.Source(
            params["chart"],
            params["chart_repository"],
            params["chart_version"],
            params["chart_ca_cert"],
            params["chart_plain_http"],
        )
        settings = Settings(**{f.name: params[f.name] for f in fields(Settings) if params[f.name] is not None})
        return installer.present(source, chart_values(settings, params["values"] or {}, grafana_secret_name(stack)))


def main() -> None:
    module = kube_module(OPTIONS, partly_secret={"values": masking.secrets})
    params = dict(module.params)
    del module.params["values"]  # verbose output repeats the parameters
    # A cancelled job must still stop Helm and delete the files with the credentials.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    run_module(module, lambda: run(params, module.check_mode))


if __name__ == "__main__":
    main()
