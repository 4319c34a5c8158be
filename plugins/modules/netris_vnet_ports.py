#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: netris_vnet_ports
short_description: Put VFs, physical functions and switch ports into Netris V-Nets
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Changes the members of V-Nets that exist. The whole request is checked before the first write.
  - Each V-Net is read just before it is written, and again afterwards to prove that nothing else has changed.
  - A port that moves leaves its old V-Net first, so it is never in both. If the second write fails, the port stays in
    neither, RV(detached) names it, and another run completes the move.
  - A V-Net is written once. Only where V-Nets swap ports is one of them written twice.
extends_documentation_fragment:
  - aifabric.telemetry.netris
  - aifabric.telemetry.attributes
options:
  vnet:
    description: The name of one V-Net. Give this or O(vnets).
    type: str
  ports:
    description:
      - Ports of O(vnet). Each is C(port@node), such as C(pf0vf3-dpu1@gpu01) or C(swp5@leaf01), or a mapping.
      - A mapping has C(name), or else C(interfaces) and C(servers), which stand for each interface on each server.
      - Its C(state) is V(present), the default, or V(absent).
      - Its C(vlan), from 2 to 4094, makes the port tagged. In a V-Net with a VLAN of its own, C(tagged) is enough.
      - Without C(vlan) and C(tagged), a new member is untagged and an existing one stays as it is.
      - A port must be at one of the V-Net's sites, and belong to its owner or one of its guest tenants.
    type: list
    elements: raw
  labels:
    description:
      - Labels by which O(vnet) selects ports. V(storage) selects C(eth3) of a server with C(iface.eth3=storage).
      - Each is the label's value, or a mapping with C(name), C(tagged) and C(state).
      - Netris does not document labels on VFs, so prefer O(ports) for those.
    type: list
    elements: raw
  prune:
    description:
      - Remove the members that neither O(ports) nor a label selects, switch ports included, and the labels that
        O(labels) does not list. A list that is left out is not pruned.
    type: bool
    default: false
  vnets:
    description: Several V-Nets. A port that one of them gives up and another takes is moved.
    type: list
    elements: dict
    suboptions:
      name:
        description: The V-Net's name.
        type: str
        required: true
      ports:
        description: As O(ports).
        type: list
        elements: raw
      labels:
        description: As O(labels).
        type: list
        elements: raw
      prune:
        description: As O(prune), which is the default.
        type: bool
  move:
    description:
      - Take a port out of any V-Net that stands in the way. Without it, such a port is refused, with the V-Net and the
        tenant that would lose it. Give it for one run, since it also lets a mistyped name take another tenant's port.
      - A port cannot be untagged twice, or have one VLAN twice. A VF also shares V-Nets only if the request lists it
        in each, or if it joins tagged and they have one owner.
    type: bool
    default: false
  allow_label_pinning:
    description:
      - Write the ports of a V-Net that has labels. Netris may list ports that a label selected among the members, and
        writing those back makes them direct members, which outlive the label.
    type: bool
    default: false
  wait_timeout:
    description:
      - Seconds to wait for the agents of the DPUs whose ports are to join. With V(0) such ports are refused.
      - Nothing is written until all report. Check mode warns and does not wait.
    type: float
    default: 300
  require_heartbeat:
    description: Set it to V(false) if this user cannot see heartbeats. A VF then only has to be among Netris's ports.
    type: bool
    default: true
  planned_vfs:
    description:
      - VFs that check mode takes to exist, as M(aifabric.telemetry.netris_server_dpus) returns them. A real run
        ignores it.
    type: list
    elements: str
    default: []
notes:
  - L3VPN and VLAN-aware V-Nets are refused, since the form of their members is not public.
  - Netris has no lock. An edit by someone else in the instant between the last read and the write is lost.
  - >-
    A V-Net that has one port on several VLANs is refused too. A tagged VF may share V-Nets of one tenant, so between
    those only C(absent) moves it.
  - >-
    Netris does not document the form of labels for VFs, so prefer O(ports).
"""

EXAMPLES = r"""
- name: Put two VFs of each server and a switch port into one V-Net
  aifabric.telemetry.netris_vnet_ports:
    vnet: blue
    ports:
      - interfaces: [pf0vf0-dpu1, pf1vf0-dpu1]
        servers: [gpu01, gpu02]
      - name: swp5@leaf01
        vlan: 100

- name: Move a VF to another tenant
  aifabric.telemetry.netris_vnet_ports:
    vnets:
      - name: blue
        ports:
          - name: pf0vf0-dpu1@gpu01
            state: absent
      - name: red
        ports: [pf0vf0-dpu1@gpu01]
"""

RETURN = r"""
vnets:
  description: The V-Nets of the request, and those that a port was moved out of. A forecast in check mode.
  returned: success
  type: list
  elements: dict
  sample:
    - name: red
      tenant: Red
      changed: true
      ports: [{name: pf0vf0-dpu1@gpu01, vlan: 200, tagged: false}]
      labels: [{name: storage, tagged: false}]
      added: [pf0vf0-dpu1@gpu01]
      removed: []
      updated: []
moved:
  description: The ports that left one V-Net for another, with the owner of each.
  returned: success
  type: list
  elements: dict
  sample: [{port: pf0vf0-dpu1@gpu01, from: blue, from_tenant: Blue, to: red, to_tenant: Red}]
written:
  description: The V-Nets that were written and proved before the failure.
  returned: when writing fails
  type: list
  elements: str
detached:
  description: The ports that have left their old V-Net and were not seen in the new one, in the form of RV(moved).
  returned: when writing fails
  type: list
  elements: dict
"""

from typing import Any

from ..module_utils.entry import MaskingModule, run_module
from ..module_utils.netris.client import Netris
from ..module_utils.netris.options import NETRIS_OPTIONS
from ..module_utils.netris.vnet_ports import reconcile

LISTS = {"ports": {"type": "list", "elements": "raw"}, "labels": {"type": "list", "elements": "raw"}}
VNET = {"name": {"type": "str", "required": True}, **LISTS, "prune": {"type": "bool"}}
OPTIONS = {
    **NETRIS_OPTIONS,
    "vnet": {"type": "str"},
    **LISTS,
    "prune": {"type": "bool", "default": False},
    "vnets": {"type": "list", "elements": "dict", "options": VNET},
    "move": {"type": "bool", "default": False},
    "allow_label_pinning": {"type": "bool", "default": False},
    "wait_timeout": {"type": "float", "default": 300},
    "require_heartbeat": {"type": "bool", "default": True},
    "planned_vfs": {"type": "list", "elements": "str", "default": []},
}
RULES = {
    "required_one_of": [("vnet", "vnets")],
    "mutually_exclusive": [("vnets", "vnet"), ("vnets", "ports"), ("vnets", "labels")],
}


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    return reconcile(Netris(params), params, check_mode)


def main() -> None:
    module = MaskingModule(argument_spec=OPTIONS, supports_check_mode=True, **RULES)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
