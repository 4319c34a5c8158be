#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: monitoring_tenants
short_description: Tell Prometheus which tenant and V-Net each VF of a DPU belongs to
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Keeps PrometheusRules that record C(vf:aifabric_tenant:info), in our stack or an existing one. The collection's
    rules turn that into throughput and drops by tenant and V-Net, and the task warns where Prometheus lacks them.
  - A DPU is found by its serial number, else by its management address. One that is not found is named in a warning.
  - A VF in several V-Nets counts once, under their names joined by C(+).
  - The task succeeds when Prometheus has loaded this version of the mapping.
  - M(aifabric.telemetry.monitoring_content) leaves these objects alone, except that its C(state=absent) removes them.
options:
  source:
    description: A name for where O(vfs) comes from, and the label C(controller). Other sources' mappings stay.
    type: str
    required: true
  vfs:
    description:
      - All VFs of the source, as M(aifabric.telemetry.netris_dpu_info) returns them. An empty list removes its mapping.
      - Each has C(dpu), C(interface), C(vnet), C(tenant), and C(serial_number) or C(management_address).
    type: list
    elements: dict
    required: true
  dpus:
    description: The C(dpus) that M(aifabric.telemetry.dts_info) returns.
    type: list
    elements: dict
    default: []
  interval:
    description: How often the rules run.
    type: str
    default: 1m
  content_namespace:
    description: The namespace for the rules, chosen as in M(aifabric.telemetry.monitoring_content).
    type: str
  wait:
    description: Whether to wait until Prometheus's API shows the rules.
    type: bool
    default: true
  wait_timeout:
    description: Seconds to wait for the stack, and then for Prometheus to load. Check mode and removals do not wait.
    type: float
    default: 600
notes:
  - >-
    The PrometheusRules are named C(<release>-tenants-<source>-...), and each holds up to 200 kB. When a large mapping
    changes the number of the operator's ConfigMaps, it may restart Prometheus. An export has no mapping.
extends_documentation_fragment:
  - aifabric.telemetry.attributes
  - aifabric.telemetry.k8s
  - aifabric.telemetry.k8s.timeout
  - aifabric.telemetry.monitoring
  - aifabric.telemetry.monitoring.url
"""

EXAMPLES = r"""
- name: Read the VFs and their V-Nets
  aifabric.telemetry.netris_dpu_info:
    memberships: true
  register: netris

- name: Find the DPUs of DTS
  aifabric.telemetry.dts_info:
  register: dts

- name: Publish the mapping
  aifabric.telemetry.monitoring_tenants:
    source: netris
    vfs: "{{ netris.vfs }}"
    dpus: "{{ dts.dpus }}"
"""

RETURN = r"""
vf_count:
  description: The number of VFs in the mapping.
  returned: success
  type: int
unmatched:
  description: The DPUs whose VFs are left out, because no single DPU of O(dpus) fits them.
  returned: success
  type: list
  elements: str
  sample: [dpu1@gpu07]
shared:
  description: The VFs that are in several V-Nets.
  returned: success
  type: list
  elements: str
  sample: [pf0vf3-dpu1@gpu01]
objects:
  description: The PrometheusRules that now hold the mapping, each with C(kind), C(namespace) and C(name).
  returned: success
  type: list
  elements: dict
prometheus:
  description: The Prometheus object that they are for. Null when the mapping is empty.
  returned: success
  type: dict
not_loaded:
  description: The rule groups that Prometheus does not show.
  returned: when the wait for them ran out
  type: list
  elements: str
"""

from typing import Any

from ..module_utils.entry import run_module
from ..module_utils.kube.client import Kube
from ..module_utils.kube.options import KUBE_OPTIONS, kube_module
from ..module_utils.monitoring.content import CONTENT_OPTIONS, Content, Request
from ..module_utils.monitoring.tenant_rules import TenantRules
from ..module_utils.monitoring.tenant_vfs import assign

OPTIONS: dict[str, Any] = {
    **KUBE_OPTIONS,
    **CONTENT_OPTIONS,
    "source": {"type": "str", "required": True},
    "vfs": {"type": "list", "elements": "dict", "required": True},
    "dpus": {"type": "list", "elements": "dict", "default": []},
    "interval": {"type": "str", "default": "1m"},
}


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    found = assign(params["vfs"], params["dpus"])
    request = Request(tenants=TenantRules.of(params["source"], found.vfs, params["interval"]))
    content = Content.from_options(Kube(params, params["timeout"]), params, check_mode)
    result = content.present(request, params["wait_timeout"], wait=params["wait"])
    return {
        **{name: result[name] for name in ("changed", "diff", "objects", "prometheus")},
        "warnings": found.warnings + result["warnings"],
        "vf_count": len(found.vfs),
        "unmatched": found.unmatched,
        "shared": found.shared,
    }


def main() -> None:
    module = kube_module(OPTIONS)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
