#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: ufm_telemetry_intents
short_description: Record the states that a run owes to a host's telemetry instances in UTM
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - UTM does not say who paused an instance. The playbooks record here what they mean an instance to be before they
    pause, add or restart it, and clear the record once UTM shows it. So the next run finishes an interrupted one.
  - M(aifabric.telemetry.ufm_telemetry_instances) returns the record as C(intents).
extends_documentation_fragment:
  - aifabric.telemetry.attributes
options:
  intents:
    description: The whole record, with V(running) or V(paused) for each port. An empty one deletes the file.
    type: dict
    required: true
  data_root:
    description: The host's folder for configuration and data.
    type: path
    default: /var/lib/managed_telemetry
"""

EXAMPLES = r"""
- name: Have the next run resume this instance, should this one not get that far
  aifabric.telemetry.ufm_telemetry_intents:
    intents:
      "8123": running
  become: true
"""

RETURN = r"""
intents:
  description: The record afterwards.
  returned: success
  type: dict
  sample: {"8123": running}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_module
from ..module_utils.ufm.ti import pending as intents

OPTIONS = {
    "intents": {"type": "dict", "required": True},
    "data_root": {"type": "path", "default": "/var/lib/managed_telemetry"},
}


def main() -> None:
    module = AnsibleModule(argument_spec=OPTIONS, supports_check_mode=True)
    root, wanted = module.params["data_root"], module.params["intents"]
    run_module(module, lambda: intents.replace(root, wanted, check_mode=module.check_mode))


if __name__ == "__main__":
    main()
