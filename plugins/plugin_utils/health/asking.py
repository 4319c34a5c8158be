"""What UTM, DNS and Prometheus say, each asked once for all hosts. A reply that is a failure is evidence too."""

from __future__ import annotations

from ...module_utils.errors import InvalidInput
from ..roles import dts
from ..settings import clusters, utm
from ..settings.resolver import Json, Settings
from ..steps.task import Run, Service, Task
from ..summary import places
from . import verdict
from .diagnosis.diagnose import PLOTS, awaited
from .evidence import Evidence
from .looking import as_seen

HAND_OVER = 60  # seconds that a look, which waits for nothing else, gives UTM to hand ports over


def services(run: Run) -> list[Service]:
    """Prometheus comes after UTM, since a paused TI is not waited for."""
    found = Evidence(run).collect()
    return [
        *(
            Service("utm", it["url"], places.without_login(it["url"]), it["asker"], it["caller"])
            for it in found["utms"]
        ),
        *(Service("dns", it["name"], "DNS", it["name"], it["dns_host"]) for it in found["clusters"] if it["srv_names"]),
        *(Service("prometheus", it["key"], "Prometheus", it["owner"]) for it in found["prometheuses"]),
        Service("verdict", "", "each chain to its end", run.host),
    ]


def ask(task: Task) -> None:
    service = task.service
    if service.kind == "verdict":
        return verdict.judge(task)
    asker = {"utm": _utm, "dns": _dns, "prometheus": _prometheus}[service.kind]
    try:
        reply = asker(task, task.settings_of(service.host))
    except InvalidInput as error:
        refusal = {"failed": True, "msg": str(error)}
        reply = {"seen": refusal} if service.kind == "prometheus" else refusal
    return task.notes.put(f"{service.kind} replies", service.key, as_seen(reply))


def _utm(task: Task, settings: Settings) -> Json:
    limit, url = settings["monitoring_verify_timeout"], task.service.key
    options = {
        **utm.api(settings, url),
        "coverage_wait_timeout": limit if settings["health_wait"] else min(limit, HAND_OVER),
    }
    places.note_utm(task, url)
    return task.call("utm_info", options, on_host=bool(task.service.caller))


def _dns(task: Task, settings: Settings) -> Json:
    names = task.notes.get("evidence", settings.host)["cluster"]["srv_names"]
    return dts.ask_dns(task, settings, names, allow_missing=True)


def _prometheus(task: Task, settings: Settings) -> Json:
    from ..roles import monitoring  # much to compile, for a site without Prometheus

    evidence = Evidence(task).collect()
    (name,) = (each["name"] for each in evidence["prometheuses"] if each["key"] == task.service.key)
    question = awaited(evidence)[name]
    groups = [group["name"] for file in monitoring.bundle(settings)[0]["rules"].values() for group in file]
    # A slice that lacks the stack's own host cannot see which rules were chosen there.
    is_unseen = bool(settings.stack_host) and settings.stack_host not in settings.inventory
    options = {
        **clusters.queries(settings),
        "diagnose": True,
        "expected_tis": question["tis"],
        "expected_dpus": question["dpus"],
        "hosts": question["hosts"],
        "hosts_only": question["hosts_only"],
        "exporters": monitoring.exporters(settings),
        "expected_rule_groups": ["aifabric-*"] if is_unseen and groups else groups,
        "range_queries": {title: plot[2] for title, plot in PLOTS.items() if settings["telemetry_report_dir"]},
        "max_age": settings["monitoring_max_age"],
        "wait_timeout": settings["monitoring_verify_timeout"] if settings["health_wait"] else 0,
    }
    places.note_stack(task, settings)
    namespace = (settings["monitoring_prometheus"] or settings["monitoring_namespace"]).partition("/")[0]
    return {
        "seen": task.call("monitoring_info", options),
        "namespace": "" if "url" in options else namespace,
        "srv": settings["monitoring_dts_discovery"] == "srv",
    }
