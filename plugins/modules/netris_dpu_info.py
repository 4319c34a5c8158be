#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: netris_dpu_info
short_description: Read the health of DPUs in Netris, and the V-Nets of their VFs
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Gives each DPU's heartbeat and health checks as the controller's dashboard has them, with totals per server.
  - A DPU is V(ok) only with a good heartbeat and at least one check, all of them OK. No evidence reads as V(unknown),
    also on a controller without these dashboard views. A server's own status is not taken as evidence.
  - An unhealthy DPU does not fail the task.
extends_documentation_fragment:
  - aifabric.telemetry.netris
  - aifabric.telemetry.attributes.info
options:
  servers:
    description: The servers to read. By default all that have DPUs; an empty list means none.
    type: list
    elements: str
  memberships:
    description: Whether to return RV(vfs), which takes one more request per V-Net.
    type: bool
    default: false
  health:
    description: Whether to read the dashboard, which takes a right of its own. Without it, all health is V(unknown).
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Read the DPUs of two servers
  aifabric.telemetry.netris_dpu_info:
    url: https://netris.example.com
    servers: [gpu01, gpu02]
    memberships: true
  register: netris

- name: Insist that all are healthy
  ansible.builtin.assert:
    that: netris.servers | rejectattr('health', 'eq', 'ok') | list == []
    fail_msg: "{{ netris.servers | map(attribute='problems') | flatten }}"

- name: Show the VFs of one tenant
  ansible.builtin.debug:
    msg: "{{ netris.vfs | selectattr('tenant', 'eq', 'blue') | map(attribute='name') | list }}"
"""

RETURN = r"""
version:
  description: The controller's version, or null where it gives none.
  returned: success
  type: str
heartbeats_read:
  description: False without O(health), and on a controller that has no view of heartbeats.
  returned: success
  type: bool
dpus:
  description: The DPUs, in the order of RV(servers) and then by index.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: Such as C(dpu1@gpu01).
      type: str
    server:
      description: Its server's name.
      type: str
    index:
      description: Its number in the server.
      type: int
    serial_number:
      description: As Netris spells it, or null.
      type: str
    management_address:
      description: Without a prefix length, or null.
      type: str
    vf_count:
      description: How many VFs it has.
      type: int
    heartbeat:
      description: V(ok), V(unknown), or the controller's own word in lower case.
      type: str
    checks:
      description: How many checks are C(ok), C(warning) and C(critical). Any other status makes the health V(unknown).
      type: dict
    health:
      description:
        - The first that applies of V(critical), V(warning), V(unknown) and V(ok).
        - A heartbeat that is none of V(ok), V(warning) and V(unknown) is V(critical).
      type: str
    problems:
      description: Whatever keeps it from V(ok), worst first.
      type: list
      elements: str
servers:
  description: The servers, in the order of O(servers), or else by name.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The server's name.
      type: str
    dpus:
      description: The names of its DPUs.
      type: list
      elements: str
    heartbeats:
      description: How many of its DPUs have each heartbeat.
      type: dict
    checks:
      description: The sums of its DPUs' checks.
      type: dict
    health:
      description: That of its worst DPU, or V(unknown) without DPUs.
      type: str
    problems:
      description: Those of its DPUs, each after the DPU's name.
      type: list
      elements: str
vfs:
  description:
    - One item per VF and V-Net, for the VFs of RV(dpus) that are in one.
    - A VF also counts where a V-Net selects its label, such as C(iface.pf0vf3-dpu1=blue). Netris does not document
      that form for VFs.
  returned: when O(memberships) is true
  type: list
  elements: dict
  contains:
    name:
      description: Such as C(pf0vf3-dpu1@gpu01).
      type: str
    server:
      description: Its server's name.
      type: str
    dpu:
      description: Such as C(dpu1@gpu01).
      type: str
    serial_number:
      description: The DPU's, or null.
      type: str
    management_address:
      description: The DPU's, or null.
      type: str
    interface:
      description: Its representor on the DPU, such as C(pf0vf3).
      type: str
    vnet:
      description: The V-Net's name.
      type: str
    tenant:
      description: The V-Net's owner.
      type: str
    vlan:
      description: Its VLAN in that V-Net, or null.
      type: int
    tagged:
      description: Whether its frames carry that VLAN's tag.
      type: bool
cause:
  description: V(netris_down) or V(netris_refused).
  returned: failure
  type: str
"""

from typing import Any

from ..module_utils.causes import blaming
from ..module_utils.entry import MaskingModule, run_module
from ..module_utils.netris.client import Netris
from ..module_utils.netris.options import NETRIS_OPTIONS
from ..module_utils.netris.report import report

OPTIONS = {
    **NETRIS_OPTIONS,
    "servers": {"type": "list", "elements": "str"},
    "memberships": {"type": "bool", "default": False},
    "health": {"type": "bool", "default": True},
}


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    with blaming("netris"):
        return report(Netris(params), params["servers"], params["memberships"], params["health"])


def main() -> None:
    module = MaskingModule(argument_spec=OPTIONS, supports_check_mode=True)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
