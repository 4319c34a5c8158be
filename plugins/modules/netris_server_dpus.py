#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: netris_server_dpus
short_description: Register the BlueField DPUs of servers in Netris
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Adds, changes and removes DPUs of servers that are in Netris's inventory. Netris then generates their VFs.
    It installs nothing on a DPU; DPF installs the agent.
  - Every server is checked before the first is written. Each is written once and read again. DPUs and settings that
    are not named, and the rest of the server, go back as they were read.
  - What would destroy VFs is refused with a list of them and their V-Nets, in check mode too, unless
    O(allow_vf_loss) or O(allow_server_recreation) permits it.
  - A call that brings a new serial number reads every server to rule out a duplicate, so give a fleet in O(servers).
extends_documentation_fragment:
  - aifabric.telemetry.netris
  - aifabric.telemetry.attributes
options:
  server:
    description: The name of one server, for O(dpus). Give this or O(servers).
    type: str
  dpus:
    description:
      - The DPUs of O(server).
      - A new DPU needs O(dpus[].serial_number), O(dpus[].vf_count) and O(dpus[].port1).
    type: list
    elements: dict
    suboptions: &dpu
      index:
        description: The number in C(dpu1@server) and C(pf0vf0-dpu1). By default the position in the list, from 1.
        type: int
      serial_number:
        description: The DPU's identity, unique on the controller. Case is ignored. Change it when the card is replaced.
        type: str
      vf_count:
        description: The number of VFs of both ports together, so even with O(dpus[].port2). Fixed once saved.
        type: int
      port1:
        description: The server's port that is the first uplink, such as V(eth9). Fixed once saved.
        type: str
      port2:
        description: The server's port that is the second uplink, or V(none). Fixed once saved.
        type: str
      mgmt_port:
        description: The server's port that is the DPU's MGMT port, or V(none). Fixed once saved.
        type: str
      management_address:
        description: An IP address without a prefix length, or V(auto), which any assigned address satisfies.
        type: str
      loopback_address:
        description: An IP address without a prefix length, or V(auto).
        type: str
      asn:
        description: The AS number, or V(auto).
        type: str
      profile:
        description: The name of an inventory profile.
        type: str
      state:
        description: V(absent) removes the DPU, and needs O(allow_vf_loss). Only a server's last DPUs can go.
        type: str
        choices: [present, absent]
        default: present
  servers:
    description: Many servers, with one login.
    type: list
    elements: dict
    suboptions:
      name:
        description: The server's name.
        type: str
        required: true
      dpus:
        description: Its DPUs, as in O(dpus).
        type: list
        elements: dict
        required: true
        suboptions: *dpu
  allow_vf_loss:
    description: Permit removing a DPU. That destroys its VFs and their V-Net memberships for good.
    type: bool
    default: false
  allow_server_recreation:
    description:
      - Permit changing port mappings or a VF count, by deleting the server and creating it again.
      - Every port of the server, VF or not, loses its V-Net memberships and its own settings, so its traffic stops.
        The server gets a new id. Its addresses, links, labels, custom data and other DPUs are written back.
      - If Netris refuses the new server, the old one is created again. If the run dies in between, the next run with
        this option finishes from the copy in O(backup_dir).
    type: bool
    default: false
  backup_dir:
    description:
      - Where a copy of a server is kept, with mode 0600, from before its deletion until it is back.
      - In AWX, choose a folder that outlasts the job.
    type: path
    default: ~/.ansible/netris
  port_map_types:
    description:
      - Values of a port mapping that Netris does not publish. Those not given are copied from a DPU on the controller.
        Mappings are permanent, so with neither a new one is refused.
      - Look them up under C(dpus[].portmap) in the controller's API Docs, or add the first DPU in its web interface.
    type: dict
    suboptions:
      port1:
        description: The C(type) of the first uplink.
        type: str
      port2:
        description: The C(type) of the second uplink.
        type: str
      mgmt_port:
        description: The C(type) of the MGMT port.
        type: str
      mgmt_port_number:
        description: The C(dpuPortNumber) of the MGMT port.
        type: int
"""

EXAMPLES = r"""
- name: Register a DPU with two uplinks and 16 VFs
  aifabric.telemetry.netris_server_dpus:
    url: https://netris.example.com
    server: gpu01
    dpus:
      - serial_number: MT2400X00001
        vf_count: 16
        port1: eth9
        port2: eth10
        mgmt_port: eth11
        management_address: 198.51.100.5
        loopback_address: auto
        asn: auto

- name: Record a replaced card, and remove a DPU. That is refused, naming its VFs, until run with -e lose_vfs=true
  aifabric.telemetry.netris_server_dpus:
    servers:
      - name: gpu01
        dpus: [{serial_number: MT2400X00099}]
      - name: gpu02
        dpus: [{index: 2, state: absent}]
    allow_vf_loss: "{{ lose_vfs | default(false) }}"
"""

RETURN = r"""
servers:
  description:
    - The servers asked for, with all their DPUs afterwards. A forecast in check mode.
    - C(action) is V(none), V(update) or V(recreate).
  returned: success, and those that were finished when a write fails
  type: list
  elements: dict
  sample:
    - name: gpu01
      action: update
      dpus:
        - {name: dpu1@gpu01, index: 1, serial_number: MT2400X00001, vf_count: 16, port1: eth9, port2: eth10,
           mgmt_port: eth11, management_address: 198.51.100.5, loopback_address: 192.0.2.5, asn: "4200000101",
           profile: null}
planned_vfs:
  description: The VFs that this call creates, or in check mode would. For M(aifabric.telemetry.netris_vnet_ports).
  returned: success
  type: list
  elements: str
  sample: [pf0vf0-dpu1@gpu01, pf1vf0-dpu1@gpu01]
lost:
  description: Per server, the VFs that are or would be destroyed, and the V-Net memberships that go with them.
  returned: success, a refusal of that loss, and a failed write
  type: list
  elements: dict
  sample:
    - server: gpu02
      vfs: [pf0vf0-dpu2@gpu02, pf1vf0-dpu2@gpu02]
      memberships: [{port: pf0vf0-dpu2@gpu02, vnet: blue, tenant: acme, vlan: 100, tagged: false}]
deleted_server:
  description: The server as read before its deletion. Its custom data may hold secrets, so only the copy has that.
  returned: when it may have been deleted and could not be created again
  type: dict
"""

from typing import Any

from ..module_utils.entry import MaskingModule, run_module
from ..module_utils.netris.client import Netris
from ..module_utils.netris.dpu_registration import register
from ..module_utils.netris.options import NETRIS_OPTIONS

DPU = {
    "index": {"type": "int"},
    "serial_number": {"type": "str"},
    "vf_count": {"type": "int"},
    "port1": {"type": "str"},
    "port2": {"type": "str"},
    "mgmt_port": {"type": "str"},
    "management_address": {"type": "str"},
    "loopback_address": {"type": "str"},
    "asn": {"type": "str"},
    "profile": {"type": "str"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
}
DPUS = {"type": "list", "elements": "dict", "options": DPU}
SERVER = {"name": {"type": "str", "required": True}, "dpus": {**DPUS, "required": True}}
PORT_MAP_TYPES = {
    "port1": {"type": "str"},
    "port2": {"type": "str"},
    "mgmt_port": {"type": "str"},
    "mgmt_port_number": {"type": "int"},
}
OPTIONS: dict[str, dict[str, Any]] = {
    **NETRIS_OPTIONS,
    "server": {"type": "str"},
    "dpus": DPUS,
    "servers": {"type": "list", "elements": "dict", "options": SERVER},
    "allow_vf_loss": {"type": "bool", "default": False},
    "allow_server_recreation": {"type": "bool", "default": False},
    "backup_dir": {"type": "path", "default": "~/.ansible/netris"},
    "port_map_types": {"type": "dict", "options": PORT_MAP_TYPES},
}
RULES = {
    "required_one_of": [("server", "servers")],
    "required_together": [("server", "dpus")],
    "mutually_exclusive": [("server", "servers")],
}


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    return register(Netris(params), params, check_mode)


def main() -> None:
    module = MaskingModule(argument_spec=OPTIONS, supports_check_mode=True, **RULES)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
