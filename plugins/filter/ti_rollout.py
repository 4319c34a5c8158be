from __future__ import annotations

DOCUMENTATION = r"""
name: ti_rollout
short_description: Plan what to tell UTM while telemetry instances change
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Decides each instance's state in UTM, so that new ones run and an operator's pause outlives a restart.
positional: members, pause
options:
  _input:
    description: The C(route) of each host of one UTM, from M(aifabric.telemetry.ufm_telemetry_route) with C(plan).
    type: list
    elements: dict
    required: true
  members:
    description: UTM's members as C({url, group, status}), or null where it could not be read.
    type: raw
    required: true
  pause:
    description: Whether running instances are paused for their restart.
    type: bool
    default: false
  others:
    description: The routes of that UTM's hosts in other batches.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Plan an upgrade
  ansible.builtin.set_fact:
    rollout: "{{ routes | aifabric.telemetry.ti_rollout(utm.instances, pause=true) }}"
"""

RETURN = r"""
_value:
  description:
    - C(members) has each host's members for M(aifabric.telemetry.utm_members).
    - C(work) has, for each host with any, the C(intents) for M(aifabric.telemetry.ufm_telemetry_intents), and C(steps)
      with each instance's C(port), C(member), C(pause), C(resume) and C(wave). Wave 2 covers a group during wave 1.
    - C(cover) has members of O(others) that UTM lacks, to add before a group's only running instance is paused.
    - C(settled) is true when no host has work, and UTM shows every instance as running or paused in its group.
  type: dict
"""

from typing import Any, Callable

from ..plugin_utils.rollout.fleet import rollout


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"ti_rollout": rollout}
