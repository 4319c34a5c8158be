from __future__ import annotations

DOCUMENTATION = r"""
name: ti_unmatched
short_description: Say which retired hosts' names match nothing
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Names match without regard to case.
positional: known
options:
  _input:
    description: The names that were given as retired.
    type: list
    elements: str
    required: true
  known:
    description: The names that the inventory, UTM and Prometheus have.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Point out a misspelt name
  ansible.builtin.debug:
    msg: "{{ ['gpu3'] | aifabric.telemetry.ti_unmatched(groups['all']) }}"
"""

RETURN = r"""
_value:
  description: A sentence with those names and similar known ones. Empty when all match.
  type: str
"""

from typing import Any, Callable

from ..plugin_utils.rollout.retirement import unmatched


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"ti_unmatched": unmatched}
