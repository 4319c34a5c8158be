from __future__ import annotations

DOCUMENTATION = r"""
name: inventory_value
short_description: Read what the inventory gives this host, beneath an extra variable
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - A survey's blank answer is an extra variable, and so hides the inventory's value. This lookup returns that value.
options:
  _terms:
    description: The variables' names.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Fall back on the inventory where the survey was left blank
  ansible.builtin.debug:
    msg: "{{ rack or lookup('aifabric.telemetry.inventory_value', 'rack') }}"
"""

RETURN = r"""
_list:
  description: Each variable's value, or null where the inventory has none.
  type: list
  elements: raw
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.plain import plain


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_: Any) -> list[Any]:
        hostvars = variables["hostvars"]
        # Ansible has no public way to read beneath an extra variable.
        extra = hostvars._variable_manager.extra_vars
        hiding = {name: extra.pop(name) for name in terms if name in extra}
        try:
            own = hostvars[variables["inventory_hostname"]]
            return [plain(own.get(name)) for name in terms]
        finally:
            extra.update(hiding)
