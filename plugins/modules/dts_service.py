#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: dts_service
short_description: Expose the metrics port of DTS on a DPF cluster, without draining hosts
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Adds the port C(httpserverport) to C(configPorts) of the DOCA Telemetry Service (DTS), so that DPF publishes a
    headless Service with an endpoint for each DPU. Other ports and values are kept.
  - It patches the DPUServiceConfiguration, or the DPUService if no DPUDeployment owns that.
  - DPF drains every host when a configuration changes. So the same write turns C(upgradePolicy.applyNodeEffect) off,
    and your value is put back once DPF has applied the change. If a run ends before that, the next one finishes.
  - It refuses before any write where DPF has several DPUClusters, and so would publish nothing, or where Argo CD or
    Flux manages a configuration whose node effect is on, since their revert would drain the hosts.
extends_documentation_fragment:
  - aifabric.telemetry.k8s
  - aifabric.telemetry.k8s.timeout
  - aifabric.telemetry.attributes
options:
  namespace:
    description: The namespace of DPF's objects.
    type: str
    default: dpf-operator-system
  name:
    description:
      - A DPUDeployment's service key, a DPUServiceConfiguration or a DPUService.
      - Without it, DTS is every service that uses the chart C(doca-telemetry), or that this module has exposed.
    type: str
  port:
    description:
      - The port's number on the Service. By default, the one in the chart's values, or else 9100.
      - A port that someone else has exposed keeps its number.
    type: int
  state:
    description: V(absent) removes only what this module added, and is unchanged where there is no DPF or no DTS.
    type: str
    choices: [present, absent]
    default: present
  allow_node_effect:
    description:
      - Leave C(applyNodeEffect) as it is. If it is on, DPF makes a new revision of DTS and applies the DPUDeployment's
        node effect, by default a drain, to every host.
    type: bool
    default: false
  wait:
    description:
      - Wait until DPF reports the new spec as ready and has published the port, or has withdrawn it.
      - With nothing to write and the port published, pods that are not ready give a warning instead of a wait.
      - With V(false), the node effect stays off until a later run sees the change on the generated DPUService.
    type: bool
    default: true
  wait_timeout:
    description: Seconds to wait.
    type: float
    default: 300
notes:
  - Check mode has the API server rehearse the patch as a dry run, which takes the right to patch.
  - >-
    Each patch carries the C(resourceVersion) that was read, so a concurrent edit stays. One configuration that
    several DPUDeployments share gets one patch, which reaches them all.
  - >-
    The annotation C(aifabric.telemetry/added-port) names the outermost part that was added: C(port), C(configPorts)
    or C(serviceConfiguration). Until the second write, C(aifabric.telemetry/apply-node-effect) holds your value,
    C(true) or C(unset), and C(aifabric.telemetry/stale-versions) lists the generated DPUServices that had the port
    before DPF gave it to them. Removal leaves none of them.
  - >-
    It also refuses other ports whose immutable C(serviceType) is C(NodePort) or C(ClusterIP), the Helm value
    C(exposedPorts.ports.httpserverport) set to false, another port with the same number, an ambiguous O(name), a
    paused DPUService, and a rollout whose older revision the change would bring back.
  - >-
    An C(httpserverport) that is already a C(NodePort) or C(ClusterIP) is left alone, with a warning. EndpointSlices
    list its DPUs, and DNS does not.
  - >-
    After a write it waits for C(ConfigPortsReconciled) and C(ApplicationsReady). With nothing to write, a false
    C(ApplicationsReady), as one dead DPU causes, is only a warning.
  - >-
    It needs C(list) on C(dpudeployments), C(dpuservices), C(dpuserviceconfigurations), C(dpuservicetemplates),
    C(services) and C(endpointslices), and C(patch) on the object that it changes.
seealso:
  - module: aifabric.telemetry.dts_info
"""

EXAMPLES = r"""
- name: Expose DTS
  aifabric.telemetry.dts_service:
    kubeconfig: ~/.kube/dpf

- name: Show the patch and its effect on hosts, for a DTS whose chart has another name
  aifabric.telemetry.dts_service:
    name: telemetry
  check_mode: true
  register: planned

- name: Take the port back
  aifabric.telemetry.dts_service:
    state: absent
"""

RETURN = r"""
patches:
  description: The writes that were made, in order. In check mode, those that would be.
  returned: success, or failure after a write
  type: list
  elements: dict
  contains:
    kind:
      description: V(DPUServiceConfiguration) or V(DPUService).
      type: str
    namespace:
      description: The object's namespace.
      type: str
    name:
      description: The object's name.
      type: str
    patch:
      description: The JSON merge patch. It is sent with the C(metadata.resourceVersion) that was just read.
      type: dict
    effect:
      description: What the patch does to DTS and to the hosts.
      type: str
      sample: DTS is updated in place, and its pods may restart. No host is drained.
node_effect:
  description: Whether the patches make DPF apply a node effect to hosts.
  returned: success, or failure after a write
  type: bool
pending:
  description: Whether C(applyNodeEffect) is still off, for a later run to put back.
  returned: when the cluster was read
  type: bool
"""

from typing import Any

from ..module_utils.dpf.objects import NAMESPACE
from ..module_utils.dpf.plan import Exposure
from ..module_utils.dpf.rollout import Rollout
from ..module_utils.entry import run_module
from ..module_utils.errors import InvalidInput
from ..module_utils.kube.client import Kube
from ..module_utils.kube.options import KUBE_OPTIONS, kube_module

OPTIONS: dict[str, Any] = {
    **KUBE_OPTIONS,
    "namespace": {"type": "str", "default": NAMESPACE},
    "name": {"type": "str"},
    "port": {"type": "int"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "allow_node_effect": {"type": "bool", "default": False},
    "wait": {"type": "bool", "default": True},
    "wait_timeout": {"type": "float", "default": 300},
}


def run(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    if params["port"] is not None and not 1 <= params["port"] <= 65535:
        raise InvalidInput(f"port is {params['port']}. Give a port from 1 to 65535, or leave it out.")
    wanted = Exposure(params["state"] == "present", params["port"], params["allow_node_effect"])
    rollout = Rollout(Kube(params, params["timeout"]), params["namespace"], params["name"], wanted)
    return rollout.run(wait=params["wait"], wait_timeout=params["wait_timeout"], check_mode=check_mode)


def main() -> None:
    module = kube_module(OPTIONS)
    run_module(module, lambda: run(module.params, module.check_mode))


if __name__ == "__main__":
    main()
