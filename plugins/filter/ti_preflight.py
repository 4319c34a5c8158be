from __future__ import annotations

DOCUMENTATION = r"""
name: ti_preflight
short_description: Gather the faults of all telemetry hosts
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Makes one table of the hosts' faults, and finds a UTM whose instances are on several fabrics.
options:
  _input:
    description: Each host's C(route), from M(aifabric.telemetry.ufm_telemetry_route) with C(plan).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Show the faults
  ansible.builtin.debug:
    msg: "{{ (routes | aifabric.telemetry.ti_preflight).table }}"
"""

RETURN = r"""
_value:
  description: C(table) has a line for each fault, and C(mixed_fabrics) a message for each such UTM.
  type: dict
"""

from typing import Any, Callable

from ..plugin_utils.rollout.fleet import preflight


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"ti_preflight": preflight}
