"""What each host can say of itself. A fault that it finds is evidence, and fails nothing here."""

from __future__ import annotations

from typing import Any

from ...module_utils.errors import InvalidInput
from ...module_utils.ufm.utm.status import canonical_url
from ..plain import plain
from ..roles import dts, netris
from ..rollout import host_calls, plans, retirement
from ..settings import clusters, machines
from ..settings.resolver import Json, Settings
from ..steps.task import Task
from ..summary.places import without_login


def look(task: Task) -> None:
    """At all that the host's groups make it."""
    settings, found = task.settings, {}
    if (runs_tis := retirement.runs_tis(task)) or settings.is_in("utm_hosts"):
        found["ti"] = _tis(task, host_calls.listed(settings) if runs_tis else [])
    if settings.is_in("dpf_clusters"):
        found["cluster"] = _cluster(task)
    if settings.is_in("netris_controllers"):
        found["netris"] = _netris(task)
    _note(task, found)


def look_at_tis(task: Task) -> None:
    _note(task, {"ti": _tis(task, host_calls.listed(task.settings))})


def look_at_netris(task: Task) -> None:
    _note(task, {"netris": _netris(task)})


def _note(task: Task, found: Json) -> None:
    settings, tis = task.settings, found.get("ti", {})
    uses_prometheus = "cluster" in found or (tis.get("instances") and not tis["misrouted"])
    is_stack = bool(task.playbook) and settings.is_in("monitoring_clusters")
    if (uses_prometheus or is_stack) and (key := clusters.prometheus_key(settings)):
        found["prometheus"] = {
            "key": key,
            "stack": settings.stack_host,
            "is_stack": is_stack,
            "url": without_login(settings["monitoring_prometheus_url"] or ""),
            "expected_tis": settings["monitoring_expected_tis"],
        }
    task.notes.put("evidence", task.host, as_seen(found))


def as_seen(result: Json) -> Json:
    """Without what Ansible adds to a result."""
    return {key: plain(value) for key, value in result.items() if key not in ("exception", "invocation")}


def _tis(task: Task, entries: list[Json]) -> Json:
    settings = task.settings
    seen = as_seen(host_calls.inspect(task, entries)) if entries else {}
    found = {"machine": machines.stand_in(settings, task.host) or task.host, "failed": False, "seen": seen}
    try:
        plan = plans.locate(settings, plans.instances(entries))
    except InvalidInput as error:
        return {**found, "utm": "", "misrouted": str(error), "has_stack": False, "instances": unlocated(entries)}
    instances = [_instance(ti.port, ti.hca, plan.target(ti)) for ti in plan.instances]
    where = {"utm": plan.utm_url, "utm_caller": plan.utm_caller, "has_stack": bool(plan.stack)}
    return {**found, **where, "misrouted": "", "instances": instances}


def unlocated(entries: Any) -> list[Json]:
    """Whatever is usable of the inventory's list, which may be the reason why the host failed."""
    usable = [ti for ti in entries if isinstance(ti, dict)] if isinstance(entries, list) else []
    return [_instance(int(ti["port"]), ti.get("hca"), None) for ti in usable if str(ti.get("port")).isdecimal()]


def _instance(port: int, hca: str | None, target: str | None) -> Json:
    return {"port": port, "hca": hca or "auto", "target": target, "member": target and member(f"http://{target}")}


def member(url: str) -> str:
    return canonical_url(url) or url


def _cluster(task: Task) -> Json:
    settings: Settings = task.settings
    seen = dts.read(task, diagnose=True)
    return {
        "namespace": settings["dts_namespace"],
        "seen": seen,
        "srv_names": [service["srv_name"] for service in dts.in_dns(settings, seen.get("services", []))],
        "nameserver": settings["dts_nameserver"] or "",
        "dns_host": settings["dts_dns_host"] or "",
    }


def _netris(task: Task) -> Json:
    servers = task.settings["netris_dpu_servers"]
    return {"servers": servers, "seen": netris.read(task, servers=[server.get("name") for server in servers] or None)}
