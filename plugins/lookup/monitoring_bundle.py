from __future__ import annotations

DOCUMENTATION = r"""
name: monitoring_bundle
short_description: The collection's rules, alerts and dashboards, at your thresholds
version_added: 0.1.0
author: The aifabric.telemetry maintainers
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
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..module_utils.errors import TelemetryError
from ..plugin_utils.content import bundle
from ..plugin_utils.content.export_settings import rule_settings
from ..plugin_utils.content.shipped import LIBRARY
from ..plugin_utils.plain import plain

OPTIONS: dict[str, Any] = {
    **bundle.OPTIONS,
    **{name: {"type": "dict", "default": {}} for name in ("scrape_intervals", "earlier")},
}


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    earlier = options["earlier"]
    files = {name: groups for name, groups in earlier.get("files", {}).items() if name in LIBRARY.rule_names()}
    kept = earlier.get("settings") or (rule_settings(files, {}, LIBRARY) if files else {})
    known = LIBRARY.parameters()
    kept = {
        "thresholds": {name: value for name, value in kept.get("thresholds", {}).items() if name in known},
        "alert_labels": kept.get("alert_labels", {}),
    }
    return {name: value if options[name] is None else options[name] for name, value in kept.items()}


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **options: Any) -> list[dict[str, Any]]:
        given = {name: value for name, value in plain(options).items() if value not in (None, "")}
        checked = ArgumentSpecValidator(OPTIONS).validate(given)
        faults = checked.error_messages + (["It takes no terms: name the parts in content."] if terms else [])
        if not faults:
            try:
                settings = _settings(checked.validated_parameters)
                chosen = bundle.assemble(LIBRARY, {**checked.validated_parameters, **settings})
                for warning in chosen.warnings(checked.validated_parameters["scrape_intervals"]):
                    Display().warning(warning)
                return [{**chosen.for_cluster(), "settings": settings}]
            except TelemetryError as error:
                faults = [str(error)]
        raise AnsibleLookupError(" ".join(faults))
