from __future__ import annotations

DOCUMENTATION = r"""
name: hostlist
short_description: Hosts of telemetry instances, from a hostlist
version_added: 0.1.0
author: The aifabric.telemetry maintainers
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
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Constructable

from ..module_utils.errors import TelemetryError
from ..module_utils.ufm import hostlist

GROUP = "ufm_telemetry"


class InventoryModule(BaseInventoryPlugin, Constructable):
    NAME = "aifabric.telemetry.hostlist"

    def verify_file(self, path: str) -> bool:
        return super().verify_file(path) and path.endswith(("hostlist.yml", "hostlist.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        try:
            self._read_config_data(path)
            source = os.path.join(os.path.dirname(path), os.path.expanduser(self.get_option("path")))
            self._add_hosts(hostlist.host_variables(hostlist.read(source)))
        except (TelemetryError, AnsibleError) as error:
            # Ansible only warns of a source that fails, and runs on the rest. Our playbooks stop at this mark.
            inventory.set_variable("all", "_telemetry_inventory_failed", True)
            raise AnsibleParserError(str(error)) from None

    def _add_hosts(self, hosts: dict[str, dict[str, Any]]) -> None:
        strict = self.get_option("strict")
        compose, groups, keyed_groups = map(self.get_option, ("compose", "groups", "keyed_groups"))
        self.inventory.add_group(GROUP)
        for host, variables in hosts.items():
            self.inventory.add_host(host, group=GROUP)
            for name, value in variables.items():
                self.inventory.set_variable(host, name, value)
            self._set_composite_vars(compose, {**variables, "inventory_hostname": host}, host, strict=strict)
            self._add_host_to_composed_groups(groups, variables, host, strict=strict)
            self._add_host_to_keyed_groups(keyed_groups, variables, host, strict=strict)
