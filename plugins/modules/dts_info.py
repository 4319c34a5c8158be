#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: dts_info
short_description: List the DTS services of a DPF cluster and the DPUs behind them
version_added: 0.1.0
description:
  - Finds the DOCA Telemetry Service (DTS) among DPF's objects, and reads its targets from the EndpointSlices.
  - It warns when a service has 900 of the 1,000 endpoints that one EndpointSlice holds.
  - The names of DPUs and hosts come from DPF's DPU and DPUNode objects. Without the right to list those, it warns and
    gives the names that the endpoints have.
  - With O(srv_names) it asks DNS instead, from the host that it runs on, such as a node of the cluster. That takes
    no kubeconfig and no Kubernetes library, only C(dig) or the Python library C(dnspython).
author: The aifabric.telemetry maintainers (!UNKNOWN)
extends_documentation_fragment:
  - aifabric.telemetry.k8s
  - aifabric.telemetry.attributes.info
options:
  namespace:
    description: The namespace of DPF's objects.
    type: str
    default: dpf-operator-system
  name:
    description:
      - A DPUDeployment's service key, a DPUServiceConfiguration or a DPUService.
      - Without it, DTS is every service that uses the chart C(doca-telemetry), or that
        M(aifabric.telemetry.dts_service) has exposed.
    type: str
  cluster_domain:
    description: The cluster's DNS domain, for the names in the result.
    type: str
    default: cluster.local
  allow_missing:
    description: Return empty lists instead of failing when there is no DPF, no DTS or no such SRV name.
    type: bool
    default: false
  diagnose:
    description:
      - Also return RV(conditions), and RV(dpus) while no service has a target.
      - An API server that does not answer at all fails the task within seconds, and not after O(timeout).
    type: bool
    default: false
  srv_names:
    description: Full SRV names to query from this host. Kubernetes is then not asked, and RV(services) is empty.
    type: list
    elements: str
  nameserver:
    description: The DNS server for O(srv_names). By default, those in the host's C(/etc/resolv.conf).
    type: str
  nameserver_port:
    description: That server's port.
    type: int
    default: 53
  expected_targets:
    description: Fail unless O(srv_names) lists exactly these hosts and ports. It takes RV(targets) as returned.
    type: list
    elements: dict
  wait_timeout:
    description: Seconds for DNS, which caches, to agree with O(expected_targets).
    type: float
    default: 60
  timeout:
    description: Seconds for one request or DNS query, and for retrying while the API server is busy or out of reach.
    type: float
    default: 30
seealso:
  - module: aifabric.telemetry.dts_service
  - plugin: aifabric.telemetry.dpu_targets
    plugin_type: lookup
"""

EXAMPLES = r"""
- name: Find DTS
  aifabric.telemetry.dts_info:
    kubeconfig: ~/.kube/dpf
  register: dts

- name: Check that a cluster node's DNS lists the same DPUs
  aifabric.telemetry.dts_info:
    srv_names: "{{ dts.services | selectattr('targets') | map(attribute='srv_name') }}"
    expected_targets: "{{ dts.services | map(attribute='targets') | flatten }}"
  delegate_to: master1
"""

RETURN = r"""
services:
  description: One entry for each DPUService of DTS, sorted by name.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The name of the DPUService, which is also its Service's.
      type: str
      sample: dts-mk55x
    namespace:
      description: Its namespace.
      type: str
    key:
      description: The DPUDeployment's service key. Null for a standalone DPUService.
      type: str
      sample: dts
    deployment:
      description: The DPUDeployment. Null for a standalone DPUService.
      type: str
    generated:
      description: Whether a DPUDeployment made it.
      type: bool
    current:
      description: False for a revision that DPF is replacing or deleting.
      type: bool
    exposed:
      description: Whether its spec has the metrics port.
      type: bool
    ready:
      description: Whether DPF reports the present spec as ready, and has published the port.
      type: bool
    service_type:
      description: The type of its C(configPorts), or null. Only the text V(None) gives an SRV record for each DPU.
      type: str
    slice_pattern:
      description: An RE2 expression for the whole name of this DTS's Services, now and after any new suffix.
      type: str
      sample: dts-[a-z0-9]{5}
    srv_name:
      description: The SRV name that it has, or will have once exposed.
      type: str
      sample: _httpserverport._tcp.dts-mk55x.dpf-operator-system.svc.cluster.local
    port_name:
      description: The name of the metrics port.
      type: str
      sample: httpserverport
    port:
      description: The port's number in C(configPorts), or null. It is not the one to scrape; each target has that.
      type: int
      sample: 9100
    targets:
      description: Its DPUs, in the form of RV(targets).
      type: list
      elements: dict
targets:
  description:
    - The DPUs of all services, sorted as plain text by C(dpu_instance), without duplicates.
    - During a rollout, each DPU is listed under the youngest revision that has it.
  returned: success
  type: list
  elements: dict
  contains:
    dpu_instance:
      description: The first label of the host name. For an endpoint with no host name, its address with dashes.
      type: str
      sample: worker1-0000-89-00
    host:
      description: The name in cluster DNS, with no final dot.
      type: str
      sample: worker1-0000-89-00.dts-mk55x.dpf-operator-system.svc.cluster.local
    port:
      description: The port to scrape.
      type: int
      sample: 30342
    address:
      description: The address to scrape. Null when DNS gives none.
      type: str
      sample: 10.0.110.71
    dpu:
      description: The name of the DPU object. Null when the endpoint has no host name and fits no single DPU.
      returned: without O(srv_names)
      type: str
      sample: worker1-0000-89-00
    host_node:
      description: The Kubernetes node of the DPU's host, or DPF's name for a host that is no node. Null if unknown.
      returned: without O(srv_names)
      type: str
      sample: worker1
dpus:
  description: Each DPU that DPF or a service lists, once. Empty while no service has a target.
  returned: without O(srv_names)
  type: list
  elements: dict
  contains:
    name:
      description: The name of the DPU object, or else the target's C(dpu_instance).
      type: str
    serial_number:
      description: The serial number in the DPU object, or null.
      type: str
    addresses:
      description: Those of the DPU object and of its targets.
      type: list
      elements: str
    dpu_instances:
      description: Its C(dpu_instance) in all revisions. For a DPU with no target, the values that it may get.
      type: list
      elements: str
conditions:
  description:
    - By the name of each DPU object, its C(phase) and C(host_node), and C(runs_dts), which is false for a DPU of a
      DPUDeployment without DTS.
  returned: with O(diagnose)
  type: dict
  sample: {worker1-0000-89-00: {phase: Ready, host_node: worker1, runs_dts: true}}
dpus_refused:
  description: Why DPF's DPU objects may not be listed, or nothing.
  returned: with O(diagnose)
  type: str
cause:
  description: V(kubernetes_down), V(kubernetes_refused), V(dts_missing), V(dns_down) or V(dns_refused).
  returned: failure
  type: str
api_server:
  description: The API server that RV(cause) is about.
  returned: when Kubernetes is at fault
  type: str
"""

from typing import Any

from ..module_utils.causes import blaming
from ..module_utils.dpf.dns_clients import available_client
from ..module_utils.dpf.finding import NoDts, read_cluster
from ..module_utils.dpf.objects import NAMESPACE
from ..module_utils.dpf.overview import read_overview
from ..module_utils.dpf.srv import Resolver
from ..module_utils.dpf.targets import CLUSTER_DOMAIN, NoTargets, as_result, dns_name
from ..module_utils.entry import run_module
from ..module_utils.errors import InvalidInput
from ..module_utils.kube.client import Kube
from ..module_utils.kube.options import KUBE_OPTIONS, kube_module

OPTIONS: dict[str, Any] = {
    **KUBE_OPTIONS,
    "namespace": {"type": "str", "default": NAMESPACE},
    "name": {"type": "str"},
    "cluster_domain": {"type": "str", "default": CLUSTER_DOMAIN},
    "allow_missing": {"type": "bool", "default": False},
    "diagnose": {"type": "bool", "default": False},
    "srv_names": {"type": "list", "elements": "str"},
    "nameserver": {"type": "str"},
    "nameserver_port": {"type": "int", "default": 53},
    "expected_targets": {"type": "list", "elements": "dict"},
    "wait_timeout": {"type": "float", "default": 60},
}
RULES: dict[str, Any] = {"required_by": {"nameserver": "srv_names", "expected_targets": "srv_names"}}


def from_kubernetes(params: dict[str, Any]) -> dict[str, Any]:
    kube, diagnose = Kube(params, params["timeout"]), params["diagnose"]
    with blaming("kubernetes", api_server=kube.source):
        if diagnose:
            kube.require_answer()
        try:
            workloads = read_cluster(kube, params["namespace"]).find(params["name"])
        except NoDts as error:
            if params["allow_missing"]:
                return {"services": [], "targets": [], "dpus": []}
            error.result["cause"] = "dts_missing"
            raise
        found = read_overview(
            kube, params["namespace"], workloads, params["cluster_domain"], names=True, conditions=diagnose
        )
    targets = as_result(found.targets, names=True)
    result = {"services": found.services, "targets": targets, "dpus": found.dpus, "warnings": found.warnings}
    return {**result, "conditions": found.conditions, "dpus_refused": found.dpus_refused} if diagnose else result


def from_dns(params: dict[str, Any]) -> dict[str, Any]:
    names = [dns_name(name) for name in params["srv_names"]]
    resolver = Resolver(available_client(), params["nameserver"], params["nameserver_port"], params["timeout"])
    targets = []
    if params["expected_targets"] is not None:
        targets = resolver.confirm(names, _hosts_and_ports(params["expected_targets"]), params["wait_timeout"])
    else:
        for name in names:
            try:
                targets += resolver.targets(name)
            except NoTargets:
                if not params["allow_missing"]:
                    raise
    return {"services": [], "targets": as_result(targets)}


def _hosts_and_ports(targets: list[dict[str, Any]]) -> set[tuple[str, int]]:
    try:
        return {(dns_name(str(target["host"])), int(target["port"])) for target in targets}
    except (KeyError, TypeError, ValueError):
        raise InvalidInput(
            "Each of expected_targets needs a host and a numeric port. Pass targets as returned."
        ) from None


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    service, read = ("kubernetes", from_kubernetes) if params["srv_names"] is None else ("dns", from_dns)
    with blaming(service):
        return read(params)


def main() -> None:
    module = kube_module(OPTIONS, **RULES)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
