"""Collects what the roles' `verify_evidence` tasks have registered on each host, as the diagnosis takes it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from ...module_utils.ufm.ti.hostlist import LOCAL_NAMES
from ...module_utils.ufm.utm.status import canonical_url
from ..plain import plain

Json = dict[str, Any]

CHAINS = {
    "ufm_telemetry": "ti",
    "utm_hosts": "utm",
    "dpf_clusters": "dpu",
    "monitoring_clusters": "prometheus",
    "netris_controllers": "netris",
}
CLUSTER_ACCESS = ("monitoring_kubeconfig", "monitoring_auth")
PROMETHEUS_PLACE = ("monitoring_context", "monitoring_namespace", "monitoring_release", "monitoring_prometheus")
PROMETHEUS_URL = "monitoring_prometheus_url"
EXPECTED_TIS = "monitoring_expected_tis"


class Evidence:
    """Reads each host's variables once. With `whole_play`, placeholders and hosts that have failed count too."""

    def __init__(self, task_vars: Mapping[str, Any], templar: Any, *, whole_play: bool) -> None:
        self._hostvars, self._groups = task_vars["hostvars"], task_vars["groups"]
        active = [str(name) for name in task_vars["ansible_play_batch"]]
        gone = set(task_vars["ansible_play_hosts_all"]) - set(task_vars["ansible_play_hosts"]) if whole_play else set()
        self._variables = {name: self._hostvars[name] for name in [*active, *sorted(map(str, gone))]}
        self._active, self._gone, self._whole_play = active, gone, whole_play
        # Those that the play sets are in no host's hostvars.
        own = self._variables[str(task_vars["inventory_hostname"])]
        names = ("monitoring_cluster", EXPECTED_TIS, PROMETHEUS_URL, *CLUSTER_ACCESS, *PROMETHEUS_PLACE)
        self._of_play = {n: templar.template(task_vars[n]) for n in names if n in task_vars and n not in own}
        self._stacks = [str(name) for name in self._groups.get("monitoring_clusters", [])]
        self._placeholders = [name for name in self._stacks if whole_play and name in active]
        self._prometheuses: dict[str, Json] = {}
        self._utms: dict[str, Json] = {}
        in_play = set(task_vars["ansible_play_hosts_all"])
        self._left_out = sorted({str(name) for group in CHAINS for name in self._groups.get(group, [])} - in_play)
        # AWX tells a slice nothing of the others. It runs them as a workflow that has the job template's name.
        workflow, template = (task_vars.get(f"awx_{kind}_name") for kind in ("workflow_job", "job_template"))
        self._is_slice = bool(workflow and workflow == template)

    def collect(self) -> Json:
        for name in self._placeholders:  # first, so that a stack's own host is the one that asks
            self._prometheus_of(name)
        found: Json = {"hosts": [], "clusters": [], "netris": [], "failed": []}
        for name in self._active:
            variables = self._variables[name]
            if "_ufm_telemetry_routed" in variables:
                host = self._ti_host(name)
                found["hosts"] += [host] if host["instances"] or host["misrouted"] else []
            if "_dts_asked" in variables:
                found["clusters"].append(self._cluster(name))
            if "_netris_dpu_health" in variables:
                servers = plain(variables["_netris_dpu_described"])
                found["netris"].append(
                    {"name": name, "servers": servers, "seen": self._registered(name, "_netris_dpu_health")}
                )
        for name in sorted(map(str, self._gone)):
            its = self._variables[name].get("group_names") or []
            found["failed"].append({"name": name, "chain": next((CHAINS[g] for g in CHAINS if g in its), "ti")})
            if "ufm_telemetry" in its:
                found["hosts"].append(self._failed_ti_host(name))
        found.update(utms=list(self._utms.values()), prometheuses=list(self._prometheuses.values()))
        return {**found, "run": {"left_out": self._left_out, "is_slice": self._is_slice}}

    def _registered(self, host: str, name: str) -> Json:
        return plain(self._variables[host].get(name) or {})

    def _setting(self, host: str, name: str) -> Any:
        if host not in self._variables and host in self._hostvars:
            self._variables[host] = self._hostvars[host]
        value = self._variables.get(host, {}).get(name, self._of_play.get(name))
        return value.strip() if isinstance(value, str) else value

    def _cluster(self, name: str) -> Json:
        asked = self._registered(name, "_dts_asked")
        answer = self._registered(name, "_dts_node_dns" if asked["dns_host"] else "_dts_controller_dns")
        return {
            "name": name,
            "namespace": asked["namespace"],
            "seen": self._registered(name, "_dts_found"),
            "dns": {**answer, "names": asked["srv_names"], "nameserver": asked["nameserver"]}
            if asked["srv_names"]
            else {},
            "prometheus": self._prometheus_of(name),
        }

    def _ti_host(self, name: str) -> Json:
        routed = self._registered(name, "_ufm_telemetry_routed")
        route = routed.get("route") or {}
        listed = route["scrape"]["instances"] if route else self._described(name)
        if route.get("utm_url"):
            self._note_utm(route["utm_url"], name)
        targets = dict(zip((ti["port"] for ti in listed), route.get("targets") or []))
        machine = self._setting(name, "ufm_telemetry_local_host") if name.lower() in LOCAL_NAMES else None
        return {
            "name": name,
            "machine": str(machine or name),
            "failed": False,
            "seen": self._registered(name, "_ufm_telemetry_health"),
            "utm": route.get("utm_url", ""),
            "misrouted": "" if route else str(routed.get("msg")),
            "prometheus": self._prometheus_of(name) if route and listed else "",
            "has_stack": bool(route.get("stack")),
            "instances": [_instance(ti, targets.get(ti["port"])) for ti in listed],
        }

    def _failed_ti_host(self, name: str) -> Json:
        route = self._registered(name, "_ufm_telemetry_found").get("route") or {}
        return {
            "name": name,
            "machine": name,
            "failed": True,
            "seen": {},
            "utm": route.get("utm_url", ""),
            "prometheus": route.get("prometheus", ""),
            "instances": [_instance(ti, None) for ti in self._described(name)],
        }

    def _described(self, name: str) -> list[Json]:
        """Whatever is usable of the inventory's list, which may be the reason why the host failed."""
        listed = plain(self._variables[name].get("ufm_telemetry_instances"))
        usable = [ti for ti in listed if isinstance(ti, dict)] if isinstance(listed, list) else []
        return [{**ti, "port": int(ti["port"])} for ti in usable if str(ti.get("port")).isdecimal()]

    def _note_utm(self, url: str, asker: str) -> None:
        if url in self._utms:
            return
        seen = self._registered(asker, "_utm_health")
        members = {_member(each["url"]): each["status"] for each in seen["instances"]} if "instances" in seen else None
        host = self._utm_host(url)
        ours = bool(host) and self._setting(host, "utm_mode") in (None, "", "standalone")
        owner = host if host in self._active and "_ufm_telemetry_routed" in self._variables[host] else asker
        self._utms[url] = {"url": url, "asker": asker, "owner": owner, "host": host, "ours": ours}
        self._utms[url].update(seen=seen, members=members)

    def _utm_host(self, url: str) -> str:
        hosts: Sequence[str] = [str(name) for name in self._groups.get("utm_hosts", [])]
        named = [
            name for name in hosts if urlsplit(url).hostname in (name.lower(), self._setting(name, "ansible_host"))
        ]
        return next(iter(named or (hosts if len(hosts) == 1 else [])), "")

    def _prometheus_of(self, host: str) -> str:
        """Its name, or nothing. The first host that means it is the one that asks."""
        named = self._setting(host, "monitoring_cluster") or next(iter(self._stacks), "")
        stack = host if host in self._stacks else str(named)
        names = (PROMETHEUS_URL, *CLUSTER_ACCESS, *PROMETHEUS_PLACE)
        given = {name: self._setting(host, name) or (stack and self._setting(stack, name)) or None for name in names}
        if not (stack or any(given[name] for name in (PROMETHEUS_URL, *CLUSTER_ACCESS))):
            return ""
        key = json.dumps([stack, plain(given)], sort_keys=True)
        is_first = key not in self._prometheuses
        if is_first:
            name = stack or _without_login(str(given[PROMETHEUS_URL] or "prometheus"))
            if any(each["name"] == name for each in self._prometheuses.values()):
                name += f" of {host}"
            asked = {"namespace": "", "srv": False, **self._registered(host, "_monitoring_asked")}
            seen = self._registered(host, "_monitoring_health")
            self._prometheuses[key] = {**asked, "name": name, "owner": host, "seen": seen, "expected_tis": []}
            self._prometheuses[key].update(in_inventory=bool(stack), has_own_host=stack in self._placeholders)
            self._is_slice |= bool(stack) and stack not in self._hostvars
        is_placeholder = host in self._stacks or "_dts_asked" in self._variables[host]
        if self._whole_play and (is_placeholder or (is_first and not stack)):
            self._prometheuses[key]["expected_tis"] += _names(self._setting(host, EXPECTED_TIS))
        return str(self._prometheuses[key]["name"])


def _instance(ti: Json, target: str | None) -> Json:
    member = target and _member(f"http://{target}")
    return {"port": ti["port"], "hca": ti.get("hca") or "auto", "target": target, "member": member}


def _names(given: Any) -> list[str]:
    items = plain(given) or []
    return " ".join(map(str, items if isinstance(items, list) else [items])).replace(",", " ").split()


def _member(url: str) -> str:
    return canonical_url(url) or url


def _without_login(url: str) -> str:
    scheme, separator, rest = url.rpartition("://")
    return scheme + separator + rest.rpartition("@")[2].partition("?")[0]
