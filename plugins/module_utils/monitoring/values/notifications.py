"""What a notification says, and which alerts share one."""

from __future__ import annotations

from ...kube.client import Json

# PagerDuty opens one incident for each group. These labels tell one place, or one wave of faults, from another.
INCIDENT = ["alertname", "severity", "namespace", "node", "instance", "dpu_instance", "device", "fault", "since"]
_PLACE = "or .Labels.node .Labels.dpu_instance .Labels.device .Labels.instance"
# Our summaries name their node, and those of the chart's alerts do not.
_SUMMARY = (
    "{{ or .Annotations.summary .Labels.alertname }}"
    '{{ if not (match "^Aifabric" .Labels.alertname) }}{{ with ' + _PLACE + " }} ({{ . }}){{ end }}{{ end }}"
)
_FIRST = "{{ with index (or .Alerts.Firing .Alerts) 0 }}"
_FIELDS = {
    "pagerduty_configs": {
        "description": _FIRST + _SUMMARY + "{{ end }}"
        "{{ if gt (len .Alerts.Firing) 1 }}, one of {{ len .Alerts.Firing }} alerts{{ end }}",
        # PagerDuty refuses an event with any other severity.
        "severity": '{{ if match "^(critical|warning|info)$" .CommonLabels.severity }}{{ .CommonLabels.severity }}'
        "{{ else }}error{{ end }}",
        "source": _FIRST + "{{ " + _PLACE + ' "Alertmanager" }}{{ end }}',
        "class": "{{ .CommonLabels.alertname }}",
    },
    "slack_configs": {
        "text": "{{ range .Alerts }}{{ .Status | toUpper }}: " + _SUMMARY + "\n{{ end }}",
    },
}


def added_to(config: Json) -> Json:
    """Alertmanager's configuration with these. What it says of them already stays."""
    paged = {receiver["name"] for receiver in config["receivers"] if "pagerduty_configs" in receiver}
    routes = [
        _completed(route, {"group_by": INCIDENT}) if route.get("receiver") in paged else route
        for route in config["route"]["routes"]
    ]
    receivers = [
        {
            key: [_completed(delivery, _FIELDS[key]) for delivery in value] if key in _FIELDS else value
            for key, value in receiver.items()
        }
        for receiver in config["receivers"]
    ]
    return {**config, "route": {**config["route"], "routes": routes}, "receivers": receivers}


def _completed(present: Json, fields: Json) -> Json:
    return {**present, **{key: value for key, value in fields.items() if key not in present}}
