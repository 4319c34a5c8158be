"""What configPorts should become, and why it sometimes cannot. No I/O."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..errors import TelemetryError
from ..kube.client import Json, dig
from .finding import Workload
from .objects import ADDED, HEADLESS, PORT_NAME, annotation, config_ports, dts_port, is_paused, settings, title

DEFAULT_PORT = 9100
CHART_SWITCH = ("exposedPorts", "ports", PORT_NAME)


class PortRefused(TelemetryError):
    """The change would not work, or would not be safe. It is found before any write."""


@dataclass(frozen=True)
class Ports:
    """A value for configPorts, and the outermost part of it that is ours: the value of the annotation ADDED."""

    value: Json | None
    added: str | None


def exposed(owner: Json, users: list[Workload], port: int | None) -> Ports:
    before, entry, added = config_ports(owner), dts_port(owner), annotation(owner, ADDED)
    _check_chart(owner, users)
    if entry and entry["protocol"] != "TCP":
        raise PortRefused(f"{title(owner)} exposes {PORT_NAME} over {entry['protocol']}. Change its protocol to TCP.")
    if entry and (added is None or port in (None, entry["port"])):
        return Ports(before, added)

    ports = dig(before, "ports") or []
    ours = {**(entry or {}), "name": PORT_NAME, "port": port or _port_in_values(owner, users), "protocol": "TCP"}
    _check_room(owner, users, ours["port"])
    if entry:
        return Ports({**(before or {}), "ports": [ours if item is entry else item for item in ports]}, added)
    if before:
        return Ports({**before, "ports": [*ports, ours]}, "port")
    has_parent = owner["kind"] == "DPUService" or "serviceConfiguration" in owner["spec"]
    return Ports({"serviceType": HEADLESS, "ports": [ours]}, "configPorts" if has_parent else "serviceConfiguration")


def withdrawn(owner: Json) -> Ports:
    """Without what we added. Ports that others have added since then stay."""
    before, added = config_ports(owner), annotation(owner, ADDED)
    if before is None or added is None or dts_port(owner) is None:
        return Ports(before, None)
    others = [item for item in before["ports"] if item["name"] != PORT_NAME]
    return Ports({**before, "ports": others} if others or added == "port" else None, None)


def remarks(owner: Json, port: int | None) -> list[str]:
    """Where a port that the user exposed is not as we would have made it, and is left alone."""
    entry, service_type = dts_port(owner), dig(config_ports(owner), "serviceType")
    notes = []
    if entry and service_type != HEADLESS:
        notes.append(
            f"{title(owner)} already exposes {PORT_NAME} with serviceType {service_type}, which is immutable and is "
            "left alone. EndpointSlices list every DPU, but SRV discovery needs serviceType None."
        )
    if entry and port not in (None, entry["port"]) and annotation(owner, ADDED) is None:
        notes.append(
            f"{title(owner)} already exposes {PORT_NAME} as port {entry['port']}, which is kept instead of {port}. "
            "DPF matches ports by name, so the number does not affect scraping."
        )
    return notes


def _chart_value(owner: Json, workload: Workload, *keys: str) -> tuple[Any, Json]:
    """A Helm value and the object that sets it. The configuration beats the template."""
    for source in filter(None, (owner, workload.template)):
        value = dig(settings(source), "helmChart", "values", *keys)
        if value is not None:
            return value, source
    return None, owner


def _port_in_values(owner: Json, users: list[Workload]) -> int:
    """Newer charts take a number, and older ones a URL."""
    for workload in users:
        for keys in (("prometheus", "port"), ("general", "prometheus")):
            value, _ = _chart_value(owner, workload, "configMapData", *keys)
            match = re.search(r"(?:^|:)([0-9]{1,5})(?:/|$)", str(value))
            if match and 1 <= int(match[1]) <= 65535:
                return int(match[1])
    return DEFAULT_PORT


def _check_chart(owner: Json, users: list[Workload]) -> None:
    if settings(owner).get("deployInCluster"):
        raise PortRefused(
            f"{title(owner)} has deployInCluster set, so it does not run on DPUs and DPF cannot expose its ports. "
            "Set name to the DTS that runs on the DPUs."
        )
    for workload in users:
        value, source = _chart_value(owner, workload, *CHART_SWITCH)
        if value is False:
            raise PortRefused(
                f"{title(source)} sets the Helm value {'.'.join(CHART_SWITCH)} to false, which keeps the port closed. "
                "Remove that value. Such an edit drains hosts unless the configuration's "
                "upgradePolicy.applyNodeEffect is false."
            )


def _check_room(owner: Json, users: list[Workload], number: int) -> None:
    before = config_ports(owner)
    if before and before.get("serviceType") != HEADLESS:
        raise PortRefused(
            f"{title(owner)} already exposes ports with serviceType {before.get('serviceType')}, which is immutable, "
            f"and SRV discovery needs None. Either add the port {PORT_NAME} there yourself, for discovery through "
            "EndpointSlices, or remove configPorts and run again. Set upgradePolicy.applyNodeEffect to false first, "
            "or either edit drains hosts."
        )
    for other in dig(before, "ports") or []:
        if other["name"] != PORT_NAME and (other["port"], other["protocol"]) == (number, "TCP"):
            raise PortRefused(
                f"{title(owner)} already uses port {number} for {other['name']}. Set port to another number."
            )
    for service in (service for workload in users for service in workload.current):
        if is_paused(service):
            raise PortRefused(
                f"{title(service)} is paused, so DPF would not expose the port. Resume it, then run again."
            )
