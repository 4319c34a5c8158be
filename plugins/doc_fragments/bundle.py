from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  content:
    description:
      - Which of the collection's parts to take, as a list or as text with commas. The default is all.
      - V(rules), V(alerts), V(dashboards), V(none), or an area such as V(rules-gpu), V(alerts-fabric) or
        V(dashboards-rdma). The recording rules that a chosen part reads come with it.
    type: raw
  thresholds:
    description: Values for the rules' parameters, by name.
    type: dict
  alert_labels:
    description: Labels for every alert. One that the collection's alerts already have is refused.
    type: dict
  rules:
    description: Your own rule files, as in M(aifabric.telemetry.monitoring_content).
    type: dict
  dashboards:
    description: Your own dashboards, as in M(aifabric.telemetry.monitoring_content).
    type: dict
"""
