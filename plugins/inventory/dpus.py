# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: dpus
short_description: The DPUs of a DPF cluster
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Makes a host of each DPU object, in the group C(dpus) and in C(dpu_cluster_NAME), C(dpu_phase_NAME) and
    C(dpu_host_NAME). Group names are in lower case, with C(_) for anything but letters and digits.
  - C(ansible_host) is the DPU's address, once DPF reports one.
  - The variables C(dpu_address), C(dpu_namespace), C(dpu_cluster), C(dpu_phase), C(dpu_host), C(dpu_host_node),
    C(dpu_serial_number), C(dpu_pci_address), C(dpu_bfb) and C(dpu_flavor) are text, or null where DPF has no value.
    C(dpu_ready) is a boolean and C(dpu_labels) a mapping. None of them is ever templated.
  - It gives every DPU or fails. The collection's playbooks do not run after such a failure.
  - The name of the inventory file must end in C(dpus.yml) or C(dpus.yaml). Relative paths start at its folder.
extends_documentation_fragment:
  - aifabric.telemetry.k8s
  - aifabric.telemetry.k8s.timeout
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
options:
  plugin:
    description: The name of this plugin.
    type: str
    required: true
    choices: [aifabric.telemetry.dpus]
  namespace:
    description: The namespace of DPF's objects.
    type: str
    default: dpf-operator-system
seealso:
  - module: aifabric.telemetry.dts_info
"""

EXAMPLES = r"""
# site.dpus.yml
plugin: aifabric.telemetry.dpus
kubeconfig: ~/.kube/dpf
compose:
  ansible_user: "'ubuntu'"
groups:
  dpus_in_trouble: not dpu_ready
keyed_groups:
  - key: dpu_bfb
    prefix: bfb
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: ~/.cache/dpus
cache_timeout: 600
"""

from collections.abc import Mapping
from typing import Any

from ansible.utils.unsafe_proxy import wrap_var

from ..module_utils.kube import identity as kube_identity
from ..module_utils.kube.client import Kube
from ..module_utils.kube.options import AUTH_OPTIONS
from ..plugin_utils.inventory.base import CachedInventory
from ..plugin_utils.inventory.dpus import GROUP, groups_of, read_hosts
from ..plugin_utils.options import checked_timeout


class InventoryModule(CachedInventory):
    NAME = "aifabric.telemetry.dpus"
    FILE_ENDING = "dpus"
    CONNECTION = AUTH_OPTIONS
    FILE_OPTIONS = ("kubeconfig", "ca_cert", "ssl_ca_cert", "client_cert", "cert_file", "client_key", "key_file")

    def populate(self, path: str, settings: Mapping[str, Any], use_cache: bool) -> None:
        found = self._read(path, self.connection(path, settings), use_cache)
        for warning in found["warnings"]:
            self.display.warning(warning)
        self.inventory.add_group(GROUP)
        for host, variables in found["hosts"].items():
            # Before 2.19, ansible-core templates any text that is not marked.
            self.add_host(host, [GROUP, *groups_of(variables)], wrap_var(variables))

    def _read(self, path: str, auth: dict[str, Any], use_cache: bool) -> dict[str, Any]:
        namespace, timeout = str(self.get_option("namespace")), checked_timeout(self.get_option("timeout"))

        def view() -> str:
            return f"{kube_identity.resolve(auth).server} {namespace}"

        return self.cached(path, view, lambda: read_hosts(Kube(auth, timeout), namespace), use_cache)
