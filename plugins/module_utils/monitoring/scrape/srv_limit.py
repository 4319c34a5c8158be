"""Whether cluster DNS can give Prometheus every DPU of a service. From a reply that is cut, it takes none."""

from __future__ import annotations

from collections.abc import Iterable

from ...errors import InvalidInput
from ...kube.client import Json

MOST_BYTES = 65535  # of a DNS message, even over TCP
_NEARLY_FULL = 0.8
_HEADER = 12
_QUESTION = 4  # type and class
_RECORD = 10  # type, class, time to live and length
_SRV_NUMBERS = 6  # priority, weight and port
_IPV4 = 4  # DPF's slices have no other addresses
_POINTER = 2
_POINTER_REACH = 2**14
_REMEDY = "Set dts_discovery (monitoring_dts_discovery in the role) to endpointslice"


def reply_size(srv_name: str, hosts: Iterable[str]) -> int:
    """The bytes of CoreDNS's whole reply: an SRV record and an address for each host, in the least favourable order.

    An SRV record spells its host out. The address record points to that spelling if a pointer reaches it, and
    otherwise repeats the first label.
    """
    size, addresses = _HEADER + _spelled(srv_name) + _QUESTION, 0
    for host in sorted(set(hosts), key=len):
        size += _POINTER + _RECORD + _SRV_NUMBERS
        label = 0 if size < _POINTER_REACH else 1 + len(host.partition(".")[0])
        addresses += label + _POINTER + _RECORD + _IPV4
        size += _spelled(host)
    return size + addresses


def check(srv_name: str, service: Json) -> list[str]:
    """Refuses a service, as dts_info returns it, whose DPUs the SRV job would miss. Returns warnings."""
    if service.get("service_type") not in (None, "None"):
        raise InvalidInput(
            f"The SRV job cannot find the DPUs of {srv_name}: its Service is of type {service['service_type']}, "
            f"and only a headless one has a record for each DPU. {_REMEDY}."
        )
    hosts = {target["host"] for target in service.get("targets") or []}
    size = reply_size(srv_name, hosts)
    figures = (
        f"The DNS reply for the {len(hosts)} DPUs of {srv_name} takes {size} bytes, and one reply holds {MOST_BYTES}"
    )
    if size > MOST_BYTES:
        raise InvalidInput(f"{figures}. The SRV job would find none of them. {_REMEDY}, which has no such limit.")
    if size > _NEARLY_FULL * MOST_BYTES:
        return [f"{figures}. Beyond that the SRV job finds none of them. {_REMEDY} before you add DPUs."]
    return []


def _spelled(name: str) -> int:
    """Each label follows its length, and a zero ends the name."""
    return len(name.removesuffix(".")) + 2
