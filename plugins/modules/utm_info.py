#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: utm_info
short_description: Read the status of UTM's telemetry instances
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Reads C(/status) from a UFM Telemetry Manager (UTM).
extends_documentation_fragment:
  - aifabric.telemetry.utm
  - aifabric.telemetry.attributes.info
options:
  wait_timeout:
    description: Seconds to wait for UTM to answer. By default it is asked once.
    type: float
    default: 0
"""

EXAMPLES = r"""
- name: Read UTM's status
  aifabric.telemetry.utm_info:
    url: http://utm01:8888
  register: utm

- name: Name the instances that are not running
  ansible.builtin.debug:
    msg: "{{ utm.instances | rejectattr('status', 'eq', 'running') | map(attribute='url') | list }}"
"""

RETURN = r"""
instances:
  description: UTM's members, sorted by URL.
  returned: success
  type: list
  elements: dict
  contains:
    url:
      description: The instance's URL, as UTM spells it.
      type: str
    group:
      description: Its group, or null where the reply shows none.
      type: str
    status:
      description: In lower case, such as V(running), V(paused), V(initializing), V(restarting) or V(down).
      type: str
    fields:
      description: UTM's own record of the instance.
      type: dict
raw:
  description: The whole reply.
  returned: success
  type: raw
utm_answered:
  description: False, to tell a UTM that is not there from other failures.
  returned: when UTM never answered
  type: bool
"""

from dataclasses import asdict
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_module
from ..module_utils.ufm.utm_client import UTM_OPTIONS, UtmClient


def run(params: dict[str, Any]) -> dict[str, Any]:
    utm = UtmClient(params)
    members = utm.first_members(params["wait_timeout"])
    return {"instances": [asdict(member) for _, member in sorted(members.items())], "raw": utm.document}


def main() -> None:
    options = {**UTM_OPTIONS, "wait_timeout": {"type": "float", "default": 0}}
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    run_module(module, lambda: run(module.params))


if __name__ == "__main__":
    main()
