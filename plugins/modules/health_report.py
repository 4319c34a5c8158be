#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: health_report
short_description: Name the faults of the monitoring, and write the health report
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - The last step of the role C(health). It judges what the other roles have registered on the hosts of the play.
  - Runs on the controller, once for all hosts. It returns faults, and does not fail for them.
  - The files are its output and no change, so check mode writes them too.
extends_documentation_fragment:
  - aifabric.telemetry.attributes.info
options:
  whole_play:
    description: Whether every host of the play takes part, so that each one that has failed earlier is a fault.
    type: bool
    default: false
  required:
    description: Whether a whole inventory that has nothing to verify is a failure.
    type: bool
    default: false
  max_age:
    description: The age in seconds up to which the samples of a TI that has no Prometheus are fresh.
    type: int
    default: 300
  dest:
    description: A folder on the controller for C(health.json) and C(health.html). Empty for no files.
    type: str
    default: ""
"""

EXAMPLES = r"""
- name: Judge the evidence
  aifabric.telemetry.health_report:
    dest: reports
  run_once: true
  register: report
"""

RETURN = r"""
summary:
  description: A few lines for a terminal, whatever the size of the fleet.
  returned: success
  type: list
  elements: str
failures:
  description: The message for each host that should fail. Empty when all is healthy.
  returned: success
  type: dict
stats:
  description: The data for M(ansible.builtin.set_stats).
  returned: success
  type: dict
"""
