"""TI targets as the endpoints of a Service with no selector, for a Prometheus that takes only ServiceMonitors.

An endpoint holds neither a host name, a port of its own nor labels. So each names its TI in its targetRef, as
`target;host;hca`, and relabeling takes the address and the labels from there.
"""

from __future__ import annotations

import ipaddress
import zlib

from ...kube.client import MANAGER, SERVICES, SLICES, Json, dig
from ..objects import ENDPOINTS, Stack
from ..sync import Key, WantedObject
from . import ti_targets
from .scrape_jobs import TI_JOB

_PORT = {"name": "metrics", "port": 9001, "protocol": "TCP"}
_NO_ADDRESS = "192.0.2.1"  # reserved for documentation
_SLICES = 16  # of at most 1,000 endpoints. A host stays in one, so that a run writes only those of its hosts.


def service_name(stack: Stack) -> str:
    return f"{TI_JOB}-{stack.release}"[:63].rstrip("-")


def relabelings() -> list[Json]:
    fields = {"__address__": "${1}", "ti_host": "${2}", "ti_hca": "${3}"}
    source = {"sourceLabels": ["__meta_kubernetes_endpointslice_address_target_name"], "regex": "([^;]+);(.+);([^;]*)"}
    return [{"action": "replace", **source, "targetLabel": name, "replacement": part} for name, part in fields.items()]


def objects(stack: Stack, namespace: str, entries: list[Json], *, as_slices: bool) -> list[WantedObject]:
    name = service_name(stack)
    spec = {"clusterIP": "None", "ports": [{**_PORT, "targetPort": _PORT["port"]}]}
    service = WantedObject(Key(SERVICES, namespace, name), stack.labels, {"spec": spec})
    if not as_slices:
        return [service, WantedObject(Key(ENDPOINTS, namespace, name), stack.labels, endpoints_body(entries))]
    shares: dict[int, list[Json]] = {}
    for entry in entries:
        shares.setdefault(zlib.crc32(ti_targets.host_of(entry).encode()) % _SLICES, []).append(entry)
    labels = {**stack.labels, "kubernetes.io/service-name": name, "endpointslice.kubernetes.io/managed-by": MANAGER}
    slices = [
        WantedObject(Key(SLICES, namespace, f"{name}-{n}"), labels, slice_body(shares[n])) for n in sorted(shares)
    ]
    return [service, *slices]


def endpoints_body(entries: list[Json]) -> Json:
    addresses = [{"ip": _address(entry), "targetRef": _reference(entry)} for entry in entries]
    return {"subsets": [{"addresses": addresses, "ports": [_PORT]}]}


def slice_body(entries: list[Json]) -> Json:
    endpoints = [
        {"addresses": [_address(entry)], "conditions": {"ready": True}, "targetRef": _reference(entry)}
        for entry in entries
    ]
    return {"addressType": "IPv4", "ports": [_PORT], "endpoints": endpoints}


def entries_in(obj: Json) -> list[Json]:
    """Those of an Endpoints object or a slice."""
    addresses = [address for subset in obj.get("subsets") or [] for address in subset.get("addresses") or []]
    entries = []
    for endpoint in addresses + (obj.get("endpoints") or []):
        target, _, rest = (dig(endpoint, "targetRef", "name") or "").partition(";")
        host, _, hca = rest.rpartition(";")
        if host:
            entries.append({"targets": [target], "labels": {"ti_host": host, **({"ti_hca": hca} if hca else {})}})
    return entries


def _reference(entry: Json) -> Json:
    labels = entry["labels"]
    return {
        "kind": "TelemetryInstance",
        "name": f"{entry['targets'][0]};{labels['ti_host']};{labels.get('ti_hca', '')}",
    }


def _address(entry: Json) -> str:
    try:
        address = ipaddress.IPv4Address(ti_targets.split(entry["targets"][0])[0])
    except ValueError:
        return _NO_ADDRESS
    return _NO_ADDRESS if address.is_link_local else str(address)
