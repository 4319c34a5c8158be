"""What a run changed, or in check mode would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ...module_utils.errors import listing
from .run import Run, Variables, ti_route, ti_survey

# By the name that a role registers the task's result under.
CHANGES = {
    "_utm_staged": "UTM's image, staged",
    "_utm_staged_on_active": "the UTM plugin's image, staged",
    "_utm_staged_on_standby": "the UTM plugin's image on UFM's standby hosts, staged",
    "_utm_ran": "the UTM server",
    "_utm_plugin_ran": "the UTM plugin",
    "_utm_statistics": "the statistics of UFM's own instances",
    "_utm_removed": "the UTM server, removed",
    "_dts_change": "the metrics port of DTS",
    "_monitoring_stack": "the monitoring stack",
    "_monitoring_added": "scrape jobs, rules or dashboards",
    "_monitoring_content_removed": "scrape jobs, rules and dashboards, removed",
    "_monitoring_stack_removed": "the monitoring stack, removed",
    "_netris_dpu_server_plan": "DPUs in Netris",
    "_netris_dpu_registered": "DPUs in Netris",
    "_netris_dpu_vnet_plan": "the ports of V-Nets",
    "_netris_dpu_attached": "the ports of V-Nets",
    "_monitoring_tenants": "the VFs' tenants in Prometheus",
}
_TI_ACTIONS = {
    "create": "created",
    "start": "started",
    "recreate": "replaced",
    "adopt": "adopted",
    "roll_back": "rolled back",
    "remove": "removed",
}


def changes(run: Run) -> list[str]:
    found = [*_instances(run), *_members(run)]
    if run.changed("_monitoring_targets_changed"):
        found.append("the TI targets of Prometheus")
    found += [f"{what} ({listing(list(hosts), 5)})" for name, what in CHANGES.items() if (hosts := run.changed(name))]
    if run.changed("_monitoring_exported"):
        found.append("the exported files")
    return found


def _instances(run: Run) -> list[str]:
    actions: Counter[str] = Counter()
    hosts, otherwise = [], []
    surveys = {host: ti_survey(found) for host, found in run.hosts.items()}
    last_calls = {host: survey for host, survey in surveys.items() if survey.get("changed")}  # in check mode
    last_calls.update(run.changed("_ufm_telemetry_result"))
    for host, variables in run.hosts.items():
        done = _ti_actions(variables, last_calls.get(host, {}), finished=host in run.remaining)
        actions.update(done)
        if done:
            hosts.append(host)
        elif host in last_calls and host in run.remaining:
            otherwise.append(host)
    counts = ", ".join(f"{actions[action]} {word}" for action, word in _TI_ACTIONS.items() if actions[action])
    return [
        *([f"telemetry instances, {counts} ({listing(hosts, 5)})"] if hosts else []),
        *([f"the images, packages or data of telemetry instances ({listing(otherwise, 5)})"] if otherwise else []),
    ]


def _ti_actions(variables: Variables, last_call: Variables, *, finished: bool) -> list[str]:
    """A rollout takes several calls. Its plan counts where the host has begun it and has not dropped out.

    An upgrade in check mode begins none. Only in check mode does the survey report a change.
    """
    instances: Iterable[Variables] = last_call.get("instances") or []
    if "_ufm_telemetry_planners" in variables or ti_survey(variables).get("changed"):
        instances = ti_route(variables).get("actions", []) if finished else []
    return [ti["action"] for ti in instances if ti["action"] in _TI_ACTIONS]


def _members(run: Run) -> list[str]:
    notes = sorted(run.results("_utm_members_seen").values(), key=lambda note: float(note["at"]))
    changed = {note["url"] for note in notes if note["changed"]}
    lines = []
    for note in {note["url"]: note for note in notes if note["url"] in changed}.values():
        statuses: Counter[str] = Counter(note["statuses"])
        counts = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
        lines.append(f"UTM's members, to {counts}" if counts else "UTM's members")
    return lines
