# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: dpu_targets
short_description: List the DPUs behind DTS, from DNS or from EndpointSlices
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Returns the scrape target of every DPU, or fails. It never returns a part of a DNS reply as the whole.
  - A truncated UDP reply is retried over TCP. One DNS message holds only about 500 DPUs. Beyond that the lookup reads
    the EndpointSlices if it has O(kubeconfig) or O(host), and fails if not.
  - With no term it asks Kubernetes for the current DTS services, and returns the DPUs of all of them. During a
    rollout, that includes the DPUs that only an older revision serves.
  - It warns when a service has 900 of the 1,000 endpoints that one EndpointSlice holds.
extends_documentation_fragment:
  - aifabric.telemetry.k8s
requirements:
  - dnspython >= 2.1, for DNS
options:
  _terms:
    description:
      - Full SRV names, or service names such as V(dts-mk55x), which O(namespace), O(port_name) and O(cluster_domain)
        complete.
    type: list
    elements: str
  source:
    description:
      - V(srv) and V(endpointslice) force one way.
      - V(auto) asks DNS first when there is a O(nameserver), or a term with neither O(kubeconfig) nor O(host).
        Otherwise it reads the EndpointSlices, which works from outside the cluster.
    type: str
    choices: [auto, srv, endpointslice]
    default: auto
  nameserver:
    description: The cluster's DNS server. By default, those in the controller's C(/etc/resolv.conf).
    type: str
  nameserver_port:
    description: That server's port.
    type: int
    default: 53
  timeout:
    description: Seconds for one DNS query or one Kubernetes request.
    type: float
    default: 5
  allow_empty:
    description:
      - Give no targets, instead of an error, for a name that does not exist or a DTS that is missing or not exposed.
      - A server failure, a time-out and a truncated reply are errors all the same.
    type: bool
    default: false
  namespace:
    description: The namespace of DPF's objects.
    type: str
    default: dpf-operator-system
  name:
    description: With no term, the service key, DPUServiceConfiguration or DPUService of DTS. By default, every DTS.
    type: str
  port_name:
    description: The port's name, to complete a service name.
    type: str
    default: httpserverport
  cluster_domain:
    description: The cluster's DNS domain.
    type: str
    default: cluster.local
seealso:
  - module: aifabric.telemetry.dts_info
"""

EXAMPLES = r"""
- name: List the DPUs of one service, from cluster DNS
  ansible.builtin.debug:
    msg: "{{ query('aifabric.telemetry.dpu_targets', 'dts-mk55x', nameserver='10.233.0.3') }}"

- name: List every DPU, from outside the cluster
  ansible.builtin.debug:
    msg: "{{ query('aifabric.telemetry.dpu_targets', kubeconfig='~/.kube/dpf') | map(attribute='dpu_instance') }}"
"""

RETURN = r"""
_raw:
  description: The DPUs, sorted as plain text by C(dpu_instance), without duplicates.
  type: list
  elements: dict
  contains:
    dpu_instance:
      description: The first label of the host name. For an endpoint with no host name, its address with dashes.
      type: str
    host:
      description: The name in cluster DNS, with no final dot.
      type: str
    port:
      description: The port to scrape.
      type: int
    address:
      description: The address to scrape. Null when DNS gives none.
      type: str
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..module_utils.dpf.targets import as_result
from ..module_utils.errors import InvalidInput, TelemetryError
from ..module_utils.kube.options import AUTH_OPTIONS
from ..plugin_utils.inventory.dpu_discovery import Discovery
from ..plugin_utils.options import checked_timeout, validated

OWN_OPTIONS = (
    "source",
    "nameserver",
    "nameserver_port",
    "timeout",
    "allow_empty",
    "namespace",
    "name",
    "port_name",
    "cluster_domain",
)


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **given: Any) -> list[dict[str, Any]]:
        own = {key: given.pop(key) for key in OWN_OPTIONS if key in given}
        self.set_options(var_options=variables, direct={key: value for key, value in own.items() if value is not None})
        try:
            options = {key: self.get_option(key) for key in OWN_OPTIONS}
            return self._targets(terms, options, validated(AUTH_OPTIONS, given, "dpu_targets", "lookup"))
        except TelemetryError as error:
            message = str(error)
        raise AnsibleLookupError(message)  # outside the except block, where Ansible would repeat the cause

    def _targets(self, terms: list[Any], options: dict[str, Any], auth: dict[str, Any]) -> list[dict[str, Any]]:
        checked_timeout(options["timeout"])
        names = [name for term in terms for name in (term if isinstance(term, list) else [term])]
        if not all(isinstance(name, str) for name in names):
            raise InvalidInput("A term is not text. Give service names or SRV names, or no term for every DTS.")
        discovery = Discovery(options, auth)
        targets = [target for name in names for target in discovery.named(name)] if terms else discovery.current()
        for warning in discovery.warnings:
            Display().warning(warning)
        return as_result(targets)
