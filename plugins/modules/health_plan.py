#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: health_plan
short_description: Choose the hosts that ask UTM and Prometheus for all others
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - A step of the role C(health). It reads what the other roles have registered on the hosts of the play.
  - Runs on the controller, once for all hosts, and contacts none.
extends_documentation_fragment:
  - aifabric.telemetry.attributes.info
options:
  whole_play:
    description: Whether every host of the play takes part, so that a monitoring stack's own placeholder can ask.
    type: bool
    default: false
  questions:
    description: Also return RV(questions). Ask UTM first, so that paused TIs are not waited for.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Choose the hosts that ask
  aifabric.telemetry.health_plan:
  run_once: true
  register: plan
"""

RETURN = r"""
utm:
  description: One host for each UTM.
  returned: success
  type: list
  elements: str
prometheus:
  description: One host for each Prometheus.
  returned: success
  type: list
  elements: str
questions:
  description:
    - For each host of RV(prometheus), the C(tis), C(dpus) and C(hosts) to ask about, and the queries of the C(plots).
    - C(hosts_only) is true where other nodes are the business of another run.
  returned: with O(questions)
  type: dict
"""
