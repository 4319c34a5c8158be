from __future__ import annotations

DOCUMENTATION = r"""
name: unset_blanks
short_description: Let the inventory's values show through blank extra variables
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - A survey's blank answer is an extra variable, which would hide the inventory's value. This lookup unsets each of
    the collection's extra variables that is null, empty or only spaces.
  - The role C(common) calls it in a task's name. Only there does it count for the rest of the run, because Ansible
    works out a name in its main process.
options:
  keep:
    description: Variables that stay blank, because a blank is the safer answer.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Leave unset {{ query('aifabric.telemetry.unset_blanks') | join(', ') }}
  ansible.builtin.debug:
    msg: Later tasks see the inventory's values.
"""

RETURN = r"""
_list:
  description: The names of the variables that this call unset.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

PREFIXES = ("telemetry_", "ufm_telemetry_", "utm_", "dts_", "monitoring_", "netris_dpu_", "health_")


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[str]:
        self.set_options(direct=options)
        extra = variables["hostvars"]._variable_manager.extra_vars  # Ansible has no public way to unset one
        ours = [name for name in extra if str(name).startswith(PREFIXES) and name not in self.get_option("keep")]
        blank = [
            name for name in ours if extra[name] is None or (isinstance(extra[name], str) and not extra[name].strip())
        ]
        for name in blank:
            del extra[name]
        return sorted(map(str, blank))
