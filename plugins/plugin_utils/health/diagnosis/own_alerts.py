"""The collection's alerts on the monitoring itself. One that pages is a fault, and the others are said."""

from __future__ import annotations

from collections.abc import Collection

from ....module_utils.errors import listing
from ....module_utils.monitoring.prometheus.exporter_health import short_name
from .findings import FAULT, PAUSED, Findings, Json, broken, caveat
from .scope import Scope


def judge(prometheus: Json, scope: Scope, states: Json, findings: Findings) -> None:
    """`states` has each node's by its short name. Where a node's fault is named already, its alert adds nothing."""
    others = []
    for alert in prometheus["seen"].get("monitoring_alerts") or []:
        node = alert["labels"].get("node", "")
        its: Collection[str] = states.get(short_name(node), ())
        said = f"{alert['name']}: {alert['summary']}"
        if FAULT in its:
            continue
        if alert["severity"] == "critical" and scope.has_alert(prometheus, node) and set(its) != {PAUSED}:
            runbook = f" Runbook: {alert['runbook']}" if alert["runbook"] else ""
            step = broken("alert_firing", f"{said}.{runbook}", subject=node or prometheus["name"], shared=said)
            findings.fault("alerts", scope.host_of(node) or prometheus["owner"], step)
        else:
            others.append(said)
    if others:
        finding, remedy = "alerts on the monitoring are firing", "Follow their runbooks, or verify all hosts."
        findings.caveats.append(caveat("alerts_firing", finding, prometheus["name"], f"{listing(others, 5)}.", remedy))
