from __future__ import annotations

DOCUMENTATION = r"""
name: ti_leaders
short_description: Choose the hosts that call UTM and Prometheus for the others
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Of the hosts that share a service, the first one calls it.
options:
  _input:
    description: Each host's C(route), from M(aifabric.telemetry.ufm_telemetry_route).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Name the host that calls each UTM
  ansible.builtin.debug:
    msg: "{{ (routes | aifabric.telemetry.ti_leaders).utm_url }}"
"""

RETURN = r"""
_value:
  description:
    - C(utm_url) has a host for each UTM's URL. The hosts without a UTM have theirs under the empty URL.
    - C(stack) lists a host for each monitoring stack.
  type: dict
"""

from typing import Any, Callable

from ..plugin_utils.rollout.fleet import leaders


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"ti_leaders": leaders}
