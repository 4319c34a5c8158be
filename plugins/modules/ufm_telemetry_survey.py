#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: ufm_telemetry_survey
short_description: Check a host, plan its telemetry instances and work out their route
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - The preflight of the role C(aifabric.telemetry.ufm_telemetry), as one task. It changes nothing.
  - Runs M(aifabric.telemetry.ufm_telemetry_instances) in check mode on the host's C(ufm_telemetry_instances), or
    M(aifabric.telemetry.ufm_telemetry_bringup) where O(arguments) has a C(package).
  - The host's faults are returned, and do not fail the task. A variable of the wrong type does.
extends_documentation_fragment:
  - aifabric.telemetry.attributes
options:
  arguments:
    description: That module's options. Those in the variable C(ufm_telemetry_options) override them.
    type: dict
    required: true
  prune:
    description: Plan to remove those instances of ours that are not listed.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Find what stands in the way of this host's instances
  aifabric.telemetry.ufm_telemetry_survey:
    arguments:
      image: /srv/images/ufm-telemetry.tar.gz
  register: found
"""

RETURN = r"""
image:
  description: As M(aifabric.telemetry.ufm_telemetry_instances) returns it.
  returned: when an image is needed
  type: dict
route:
  description: As M(aifabric.telemetry.ufm_telemetry_route) returns it for a C(plan).
  returned: success
  type: dict
"""
