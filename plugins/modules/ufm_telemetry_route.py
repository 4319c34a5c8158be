#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: ufm_telemetry_route
short_description: Work out how UTM and Prometheus reach a host's telemetry instances
version_added: 0.1.0
author: The aifabric.telemetry maintainers
description:
  - Reads C(ufm_telemetry_address), C(utm_url) and the monitoring variables of the host, with defaults from the
    groups C(utm_hosts) and C(monitoring_clusters) where they are in sight.
  - Refuses a loopback address that would be given to a service on another machine.
  - Runs on the controller, and does not contact the host.
extends_documentation_fragment:
  - aifabric.telemetry.attributes.info
options:
  instances:
    description: The host's instances, as M(aifabric.telemetry.ufm_telemetry_instances) takes or returns them.
    type: list
    elements: dict
  plan:
    description:
      - Instead of O(instances), the whole result of that module in check mode, failed or not.
      - Faults are then returned, and do not fail the task.
    type: dict
  removal:
    description:
      - Instead of O(instances), the result of that module with C(state=absent) in check mode.
      - The members are then those that leave, and C(scrape) and C(intents) are for those that stay.
    type: dict
"""

EXAMPLES = r"""
- name: Find this host's UTM and member URLs
  aifabric.telemetry.ufm_telemetry_route:
    instances: "{{ ufm_telemetry_instances }}"
  register: found
"""

RETURN = r"""
route:
  description: Where the instances report to.
  returned: success
  type: dict
  contains:
    host: {description: The inventory host., type: str}
    address: {description: Where its instances are reached., type: str}
    utm_url: {description: "Its UTM, or empty.", type: str}
    stack: {description: "Equal for hosts that one monitoring stack scrapes, and empty for none.", type: str}
    prometheus: {description: "The same, counting a Prometheus that is known only by its URL.", type: str}
    targets: {description: "The listed instances, as C(host:port).", type: list, elements: str}
    members: {description: "The same, as members for M(aifabric.telemetry.utm_members).", type: list, elements: dict}
    actions: {description: "The same, each with its C(port) and planned C(action).", type: list, elements: dict}
    faults: {description: "With O(plan), what stands in the way.", type: list, elements: str}
    ready: {description: "With O(plan), whether the host has no work.", type: bool}
    fabrics: {description: "With O(plan), the fabric of each HCA.", type: dict}
    intents: {description: "With O(plan), the states that an earlier run still owes to UTM.", type: dict}
    staying: {description: "With O(removal), the instances that stay.", type: list, elements: str}
    scrape: {description: The host as an item of C(ti_hosts) in M(aifabric.telemetry.monitoring_content)., type: dict}
"""
