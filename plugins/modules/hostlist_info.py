#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: hostlist_info
short_description: Read a hostlist as inventory hosts
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Reads a hostlist during a play, and returns the hosts and variables that
    P(aifabric.telemetry.hostlist#inventory) would give.
extends_documentation_fragment:
  - aifabric.telemetry.attributes.info
options:
  path:
    description: The hostlist's file. Give this or O(text).
    type: path
  text:
    description: The hostlist's text.
    type: str
"""

EXAMPLES = r"""
- name: Read a hostlist on the controller
  aifabric.telemetry.hostlist_info:
    path: /etc/telemetry/hostlist.txt
  delegate_to: localhost
  register: hostlist
"""

RETURN = r"""
hosts:
  description: In file order, each host's C(name) and variables, as M(ansible.builtin.add_host) takes them.
  returned: success
  type: list
  elements: dict
  sample: [{name: gpu01, ufm_telemetry_instances: [{port: 8123, hca: mlx5_0}]}]
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_module
from ..module_utils.ufm.ti import hostlist

OPTIONS = {"path": {"type": "path"}, "text": {"type": "str"}}
RULES = {"required_one_of": [("path", "text")], "mutually_exclusive": [("path", "text")]}


def run(path: str | None, text: str) -> dict[str, Any]:
    entries = hostlist.parse(text) if path is None else hostlist.read(path)
    return {"hosts": [{"name": name, **variables} for name, variables in hostlist.host_variables(entries).items()]}


def main() -> None:
    module = AnsibleModule(argument_spec=OPTIONS, supports_check_mode=True, **RULES)
    run_module(module, lambda: run(module.params["path"], module.params["text"]))


if __name__ == "__main__":
    main()
