from __future__ import annotations

DOCUMENTATION = r"""
name: run_summary
short_description: Say what this collection's roles changed, and where to look
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Gives the lines that each playbook ends with. They name what changed on the play's hosts, or in check mode would,
    the hosts that dropped out, and the ways to UTM, Prometheus and Grafana. They hold no secret.
  - It reads the variables of every host of the play, so use it with C(run_once).
options:
  unreachable:
    description: Count every host as one that has dropped out, before Ansible does.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Close the run
  ansible.builtin.debug:
    msg: "{{ query('aifabric.telemetry.run_summary') }}"
  run_once: true
"""

RETURN = r"""
_list:
  description: The lines.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.summary import summary
from ..plugin_utils.summary.run import Run


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[str]:
        self.set_options(direct=options)
        hosts, remaining = variables["ansible_play_hosts_all"], variables["ansible_play_hosts"]
        if self.get_option("unreachable"):
            remaining = []
        check_mode = variables["ansible_check_mode"]
        run = Run(variables["hostvars"], variables["groups"], hosts, remaining, check_mode=check_mode)
        return summary(run)
