# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: hostlist
short_description: Hosts of telemetry instances, from a hostlist
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Reads a file of C(host:port:hca) lines, as P(aifabric.telemetry.parse_hostlist#filter) does.
  - Puts each host in the group C(ufm_telemetry), with its ports and HCAs in C(ufm_telemetry_instances).
  - C(localhost) and C(127.0.0.1) connect locally.
  - The name of the inventory file must end in C(hostlist.yml) or C(hostlist.yaml).
extends_documentation_fragment:
  - ansible.builtin.constructed
options:
  plugin:
    description: The name of this plugin.
    type: str
    required: true
    choices: [aifabric.telemetry.hostlist]
  path:
    description: The hostlist. A relative path starts at the folder of the inventory file.
    type: str
    required: true
"""

EXAMPLES = r"""
# fabric.hostlist.yml
plugin: aifabric.telemetry.hostlist
path: hostlist.txt
compose:
  ansible_host: inventory_hostname ~ '.mgmt.example.com'
groups:
  busy: ufm_telemetry_instances | length > 1
keyed_groups:
  - key: ufm_telemetry_instances | map(attribute='hca') | unique | list
    prefix: hca
"""

import os
from collections.abc import Mapping
from typing import Any

from ..module_utils.ufm.ti import hostlist
from ..plugin_utils.inventory.base import WholeInventory

GROUP = "ufm_telemetry"


class InventoryModule(WholeInventory):
    NAME = "aifabric.telemetry.hostlist"
    FILE_ENDING = "hostlist"

    def populate(self, path: str, settings: Mapping[str, Any], use_cache: bool) -> None:
        source = os.path.join(os.path.dirname(path), os.path.expanduser(self.get_option("path")))
        for host, variables in hostlist.host_variables(hostlist.read(source)).items():
            self.add_host(host, [GROUP], variables)
