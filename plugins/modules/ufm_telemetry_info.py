#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: ufm_telemetry_info
short_description: Tell whether a host's UFM Telemetry instances (TIs) serve samples
description:
  - Looks at each TI's container and asks its port for samples. A broken TI is reported, and does not fail the task.
  - The task fails when the Docker engine cannot be asked.
version_added: 0.1.0
author: The aifabric.telemetry maintainers
extends_documentation_fragment:
  - aifabric.telemetry.attributes.info
  - aifabric.telemetry.docker
options:
  instances:
    description: The TIs that should be there. Leave it out for all of ours under O(data_root).
    type: list
    elements: dict
    suboptions:
      port:
        description: The TI's port.
        type: int
        required: true
      hca:
        description: The HCA that it should collect from. V(auto) accepts any.
        type: str
        default: auto
      settings:
        description: Ignored, so that the list given to M(aifabric.telemetry.ufm_telemetry_instances) fits here too.
        type: dict
"""

EXAMPLES = r"""
- name: Look at the host's TIs
  aifabric.telemetry.ufm_telemetry_info:
    instances: "{{ ufm_telemetry_instances }}"
  become: true
  register: health
  failed_when: health.instances | rejectattr('serving') | length > 0
"""

RETURN = r"""
instances:
  description: The TIs, by port.
  returned: success
  type: list
  elements: dict
  contains:
    port: {description: The TI's port., type: int, sample: 8123}
    hca: {description: The HCA that its container was started with., type: str, sample: mlx5_0}
    container: {description: The container's name., type: str, sample: aifabric-ti-8123}
    exists: {description: Whether the container exists., type: bool}
    running: {description: Whether it runs., type: bool}
    serving: {description: Whether its port serves samples., type: bool}
    idle: {description: "Whether it answers without samples, as it may when UTM has paused it.", type: bool}
    fault: {description: "The first broken link and its remedy, or null.", type: str}
engine_missing:
  description: True when the host has no Docker engine at all, false when it is stopped.
  returned: when no engine runs
  type: bool
"""

from ..module_utils.entry import DiscreetModule, run_module
from ..module_utils.ufm.container_options import ENGINE_OPTIONS, INSTANCE_OPTIONS
from ..module_utils.ufm.instance_health import examine


def main() -> None:
    instances = {"type": "list", "elements": "dict", "options": INSTANCE_OPTIONS}
    module = DiscreetModule({**ENGINE_OPTIONS, "instances": instances}, supports_check_mode=True)
    run_module(module, lambda: {"instances": examine(module.params)})


if __name__ == "__main__":
    main()
