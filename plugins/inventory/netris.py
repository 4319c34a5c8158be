# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: netris
short_description: The servers and DPUs of a Netris controller
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Makes a host of each server, in the group C(netris_servers), and of each DPU, named like C(dpu1@gpu01), in
    C(netris_dpus).
  - Both are also in their server's C(netris_site_NAME), C(netris_tenant_NAME) and C(netris_label_NAME). An interface's
    label counts by its value, so C(iface.eth3=storage) gives C(netris_label_storage), and C(rack=a1) gives
    C(netris_label_rack_a1). Group names are in lower case, with C(_) for anything but letters and digits.
  - A DPU's C(ansible_host) is its management address. Without one it is a name that never resolves, because SSH would
    take C(dpu1@gpu01) for the server. A server gets no C(ansible_host), so that of another source stays.
  - Every host has C(netris_kind) (V(server) or V(dpu)), C(netris_server), C(netris_site), C(netris_tenant),
    C(netris_labels), C(netris_management_address), C(netris_loopback_address) and C(netris_profile).
    A server also has C(netris_description) and the list C(netris_server_dpus). A DPU also has C(netris_index),
    C(netris_serial_number), C(netris_vf_count), C(netris_uplinks) and C(netris_asn).
    What is unset in Netris is null. None of them is ever templated.
  - It gives every host or fails. The collection's playbooks do not run after such a failure.
  - It sends one request per server, so use the cache for a large fleet.
  - The name of the inventory file must end in C(netris.yml) or C(netris.yaml). Relative paths start at its folder.
    The login is not templated. Take the password from the environment, or encrypt it with Ansible Vault.
extends_documentation_fragment:
  - aifabric.telemetry.netris
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
options:
  plugin:
    description: The name of this plugin.
    type: str
    required: true
    choices: [aifabric.telemetry.netris]
seealso:
  - module: aifabric.telemetry.netris_dpu_info
"""

EXAMPLES = r"""
# site.netris.yml, with the password in NETRIS_PASSWORD
plugin: aifabric.telemetry.netris
url: https://netris.example.com
username: automation
ca_cert: netris-ca.pem
groups:
  single_port_dpus: netris_kind == 'dpu' and netris_uplinks == 1
keyed_groups:
  - key: netris_profile
    prefix: profile
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: ~/.cache/netris
cache_timeout: 600
"""

from collections.abc import Mapping
from typing import Any

from ansible.utils.unsafe_proxy import wrap_var

from ..module_utils.netris.client import Netris
from ..module_utils.netris.options import NETRIS_OPTIONS
from ..plugin_utils.inventory.base import CachedInventory
from ..plugin_utils.inventory.netris import GROUPS, groups_of, read_hosts
from ..plugin_utils.options import checked_timeout


class InventoryModule(CachedInventory):
    NAME = "aifabric.telemetry.netris"
    FILE_ENDING = "netris"
    CONNECTION = NETRIS_OPTIONS
    FILE_OPTIONS = ("ca_cert",)

    def populate(self, path: str, settings: Mapping[str, Any], use_cache: bool) -> None:
        found = self._read(path, self.connection(path, settings), use_cache)
        for warning in found["warnings"]:
            self.display.warning(warning)
        for group in GROUPS.values():
            self.inventory.add_group(group)
        for host, variables in found["hosts"]:
            # Before 2.19, ansible-core templates any text that is not marked.
            self.add_host(host, groups_of(variables), wrap_var(variables))

    def _read(self, path: str, login: Mapping[str, Any], use_cache: bool) -> dict[str, Any]:
        checked_timeout(login["timeout"])
        netris = Netris(login)
        # Each user sees other servers.
        return self.cached(path, lambda: f"{netris.url} {netris.username}", lambda: read_hosts(netris), use_cache)
