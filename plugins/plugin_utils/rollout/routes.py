"""How UTM and Prometheus reach a host's TIs, and which UTM and Prometheus those are."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol
from urllib.parse import urlsplit

from ...module_utils.addresses import bracketed, host_port, is_loopback
from ...module_utils.errors import InvalidInput
from ...module_utils.http import base_url
from ...module_utils.ufm.ti.hostlist import LOCAL_NAMES
from ...module_utils.ufm.utm.status import canonical_url

Json = dict[str, Any]

UTM_PORT = 8888
UTM_MODES = ("standalone", "plugin", "external")
CONTROLLER = "localhost"
_CLUSTER_VARIABLES = ("monitoring_cluster", "monitoring_kubeconfig", "monitoring_auth")
_STACK_VARIABLES = ("monitoring_context", "monitoring_namespace", "monitoring_release", "monitoring_prometheus_url")


class Inventory(Protocol):
    """The run as one host sees it."""

    host: str

    def group(self, name: str) -> Sequence[str]: ...

    def variable(self, name: str, host: str | None = None) -> Any:
        """This host's variable, or another's. None when it is unset or blank."""


def route(inventory: Inventory, instances: Sequence[Mapping[str, Any]]) -> Json:
    """`utm_url`, `stack` and `prometheus` are equal for hosts that one call covers, and empty where there is none."""
    machine = _machine(inventory, inventory.host)
    address = str(inventory.variable("ufm_telemetry_address") or _address(inventory, machine)).strip("[] ")
    if canonical_url(f"http://{host_port(address, 1)}") is None:
        raise InvalidInput(f"{address!r} is not a host name or an IP address. Set ufm_telemetry_address to one.")
    utm_host = _utm_host(inventory)
    utm_url = _utm_url(inventory, utm_host)
    stack, prometheus = _monitoring(inventory)
    if instances and is_loopback(address):
        _check_loopback(address, "Prometheus", is_own=not prometheus)
        _check_loopback(address, "UTM", is_own=not utm_url or _utm_machine(inventory, utm_host, utm_url) == machine)

    actions = {int(ti["port"]): ti.get("action", "none") for ti in instances}
    hcas = {int(ti["port"]): ti.get("hca") for ti in instances}
    listed = {port: host_port(address, port) for port, action in actions.items() if action != "keep"}
    staying = [port for port, action in actions.items() if action != "remove"]
    group = inventory.variable("ufm_telemetry_group")
    return {
        "host": inventory.host,
        "address": address,
        "utm_url": utm_url,
        "stack": stack,
        "prometheus": prometheus,
        "targets": list(listed.values()),
        "members": [{"url": f"http://{target}", "group": group and str(group)} for target in listed.values()],
        "actions": [{"port": port, "action": actions[port]} for port in listed],
        "scrape": {
            "host": inventory.host,
            "instances": [{"address": address, "port": port, "hca": hcas[port]} for port in staying],
        },
    }


def planned_route(inventory: Inventory, plan: Mapping[str, Any]) -> Json:
    """The route for what a TI module has planned, with the plan's findings. Faults are returned, for one table."""
    faults = [] if "ready" in plan else list(plan.get("faults") or [plan.get("msg", "The host could not be read.")])
    if inventory.variable("ufm_telemetry_image") and inventory.variable("ufm_telemetry_bringup_package"):
        faults = ["Both ufm_telemetry_image and ufm_telemetry_bringup_package are set. Choose one."]
    found: Json = {"host": inventory.host, "utm_url": "", "stack": "", "prometheus": ""}
    try:
        found = route(inventory, plan.get("instances") or [])
    except InvalidInput as error:
        faults.append(str(error))
    findings = {key: plan.get(key) or {} for key in ("fabrics", "intents")}
    return {**found, **findings, "faults": faults, "ready": bool(plan.get("ready"))}


def leaving_route(inventory: Inventory, plan: Mapping[str, Any]) -> Json:
    """The route for a removal that a TI module has planned. What it keeps stays in UTM and Prometheus."""
    if plan.get("missed"):
        raise InvalidInput(" ".join(plan["missed"]))
    found = route(inventory, [ti if ti["action"] == "keep" else {**ti, "action": "remove"} for ti in plan["instances"]])
    leaving = {str(ti["port"]) for ti in found["actions"]}
    return {
        **found,
        "members": [{**member, "state": "absent"} for member in found["members"]],
        "intents": {port: state for port, state in plan["intents"].items() if port not in leaving},
        "staying": [host_port(ti["address"], ti["port"]) for ti in found["scrape"]["instances"]],
    }


def _check_loopback(address: str, service: str, *, is_own: bool) -> None:
    if not is_own:
        raise InvalidInput(
            f"{service} runs elsewhere and cannot reach this host's TIs at {address}. "
            "Set ufm_telemetry_address to a name or address of the host that it can reach."
        )


def _machine(inventory: Inventory, host: str) -> str:
    if host.lower() not in LOCAL_NAMES:
        return host
    return inventory.variable("ufm_telemetry_local_host") or CONTROLLER


def _address(inventory: Inventory, machine: str) -> str:
    if machine == CONTROLLER:
        return inventory.host if inventory.host.lower() in LOCAL_NAMES else CONTROLLER
    return str(inventory.variable("ansible_host", machine) or machine)


def _utm_host(inventory: Inventory) -> str | None:
    hosts = inventory.group("utm_hosts")
    if inventory.host in hosts:
        return inventory.host
    if len(hosts) > 1 and not (inventory.variable("utm_url") or inventory.variable("utm_ufm_url")):
        raise InvalidInput(f"utm_hosts has {len(hosts)} hosts. Set utm_url to say which one manages this host's TIs.")
    return hosts[0] if len(hosts) == 1 else None


def _utm_setting(inventory: Inventory, utm_host: str | None, name: str) -> Any:
    return inventory.variable(name) or (utm_host and inventory.variable(name, utm_host))


def _utm_url(inventory: Inventory, utm_host: str | None) -> str:
    if given := _utm_setting(inventory, utm_host, "utm_url"):
        return base_url(str(given), "utm_url")
    mode = _utm_setting(inventory, utm_host, "utm_mode") or "standalone"
    if mode not in UTM_MODES:
        raise InvalidInput(f"utm_mode is {mode!r}. Choose from {', '.join(UTM_MODES)}.")
    machine = utm_host and _machine(inventory, utm_host)
    address = machine and ("127.0.0.1" if machine == CONTROLLER else _address(inventory, machine))
    ufm_url = _utm_setting(inventory, utm_host, "utm_ufm_url") or (address and f"https://{bracketed(address)}")
    if mode == "plugin" and ufm_url:
        prefix = "ufmRestV3" if _utm_setting(inventory, utm_host, "utm_token") or os.getenv("UTM_TOKEN") else "ufmRest"
        return f"{base_url(str(ufm_url), 'utm_ufm_url')}/{prefix}/plugin/utm"
    if address:
        return f"http://{host_port(address, UTM_PORT)}"
    if mode != "standalone":
        raise InvalidInput(f"utm_mode is {mode}, but nothing says where UTM is. Set utm_url.")
    return ""


def _utm_machine(inventory: Inventory, utm_host: str | None, utm_url: str) -> str | None:
    if is_loopback(urlsplit(utm_url).hostname or ""):
        return _utm_setting(inventory, utm_host, "utm_api_host") or CONTROLLER
    return _machine(inventory, utm_host) if utm_host else None


def _monitoring(inventory: Inventory) -> tuple[str, str]:
    """Digests, since the variables may hold credentials."""
    cluster = [*inventory.group("monitoring_clusters")[:1], *map(inventory.variable, _CLUSTER_VARIABLES)]
    stack = list(map(inventory.variable, _STACK_VARIABLES))
    digest = hashlib.sha256(json.dumps([cluster, stack], sort_keys=True, default=str).encode()).hexdigest()[:12]
    has_url = inventory.variable("monitoring_prometheus_url")
    return digest if any(cluster) else "", digest if any(cluster) or has_url else ""
