"""TI targets, as the static configurations of a ScrapeConfig: one entry for each TI, labelled with its host."""

from __future__ import annotations

import ipaddress
import re
from collections import Counter
from collections.abc import Mapping

from ...addresses import host_port, is_loopback
from ...errors import InvalidInput, listing
from ...kube.client import Json, dig


def target(address: str, port: int) -> str:
    """`address:port` in one spelling for each address."""
    address = address.strip().removeprefix("[").removesuffix("]")
    if not 1 <= port <= 65535:
        raise InvalidInput(f"the port {port} is outside 1 to 65535")
    try:
        return host_port(str(ipaddress.ip_address(address)), port)
    except ValueError:
        if not re.fullmatch(r"\w[\w.-]*", address, re.ASCII):
            raise InvalidInput(f"{address!r} is not a host name or an IP address") from None
        return host_port(address, port)


def split(text: str) -> tuple[str, int]:
    address, _, port = text.strip().rpartition(":")
    if not port.isdecimal():
        raise InvalidInput(f"{text!r} is not host:port")
    return address, int(port)


def entries_by_host(hosts: list[Json], *, allow_loopback: bool = False) -> dict[str, list[Json]]:
    """The wanted entries under each host's name in lower case. Raises all faults at once."""
    wanted: dict[str, list[Json]] = {}
    faults = []
    for host in hosts:
        entries = wanted.setdefault(host["host"].lower(), [])
        for instance in host.get("instances") or []:
            try:
                entry = _entry(host["host"], instance, allow_loopback)
            except InvalidInput as fault:
                faults.append(f"{host['host']}: {fault}")
                continue
            if entry not in entries:
                entries.append(entry)
    if "" in wanted:
        faults.append("a host has no name")
    faults += [f"{name} is given twice" for name in repeated([e for entries in wanted.values() for e in entries])]
    if faults:
        raise InvalidInput(
            f"ti_hosts cannot be used: {listing(faults)}. Give each TI its own port, and an address that Prometheus "
            "can reach (ufm_telemetry_address)."
        )
    return wanted


def merge(seen: list[Json], wanted: Mapping[str, list[Json]]) -> list[Json]:
    """The order depends on the content alone, so runs that take turns do not undo each other."""
    kept = [entry for entry in seen if host_of(entry) not in wanted]
    new = [entry for entries in wanted.values() for entry in entries]
    return sorted(kept + new, key=lambda entry: (host_of(entry), entry.get("targets") or []))


def repeated(entries: list[Json]) -> list[str]:
    counts = Counter(name.lower() for entry in entries for name in entry.get("targets") or [])
    return sorted(name for name, count in counts.items() if count > 1)


def host_of(entry: Json) -> str:
    return (dig(entry, "labels", "ti_host") or "").lower()


def _entry(host: str, instance: Json, allow_loopback: bool) -> Json:
    name = target(instance["address"], instance["port"])
    address = split(name)[0].strip("[]")
    if (is_loopback(address) and not allow_loopback) or address in ("0.0.0.0", "::"):
        raise InvalidInput(f"{address} is a loopback address, where Prometheus would scrape itself")
    hca = {"ti_hca": instance["hca"]} if instance.get("hca") else {}
    return {"targets": [name], "labels": {"ti_host": host, **hca}}
