# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: monitoring_bundle
short_description: The collection's rules, alerts and dashboards, at your thresholds
version_added: 0.1.0
author: The aifabric.telemetry maintainers (!UNKNOWN)
description:
  - Returns the options C(rules) and C(dashboards) of M(aifabric.telemetry.monitoring_content). The names of the
    collection's own start with C(aifabric-).
  - Fails with all faults of the options at once.
extends_documentation_fragment:
  - aifabric.telemetry.bundle
options:
  scrape_intervals:
    description:
      - The seconds between scrapes of C(dts), C(exporters) and C(ti). The lookup warns of a rate window that cannot
        hold two of them, or two evaluations of the rules.
    type: dict
    default: {}
  earlier:
    description:
      - What M(aifabric.telemetry.monitoring_content) returns for C(state=query). O(thresholds) and O(alert_labels)
        then keep the cluster's values when unset.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Install the fabric's alerts, with the recording rules that they read
  aifabric.telemetry.monitoring_content:
    rules: "{{ bundle.rules }}"
  vars:
    bundle: "{{ lookup('aifabric.telemetry.monitoring_bundle', content=['alerts-fabric']) }}"
"""

RETURN = r"""
_raw:
  description: One mapping, with C(rules) and C(dashboards) by name, and the C(settings) to store with them.
  type: list
  elements: dict
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..module_utils.errors import TelemetryError
from ..plugin_utils.content.for_cluster import assemble
from ..plugin_utils.plain import plain


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **options: Any) -> list[dict[str, Any]]:
        fault = "It takes no terms: name the parts in content."
        if not terms:
            try:
                chosen, warnings = assemble({name: it for name, it in plain(options).items() if it not in (None, "")})
                for warning in warnings:
                    Display().warning(warning)
                return [chosen]
            except TelemetryError as error:
                fault = str(error)
        raise AnsibleLookupError(fault)
