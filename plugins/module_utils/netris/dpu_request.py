"""The DPUs that a task asks for, checked as far as that is possible without the controller."""

from __future__ import annotations

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .names import MAX_VFS, dpu_name
from .servers import ROLES

AUTO = "auto"
UNMAPPED = "none"
MAX_INDEX = 60  # a server has at most 60 ports, and every DPU takes one
MAX_ASN = 2**32 - 1


class WantedDpu(NamedTuple):
    """`settings` holds only what was given, by option name. A port that must not be mapped is None."""

    present: bool
    settings: dict[str, Any]


def parse_request(servers: Iterable[Mapping[str, Any]]) -> tuple[dict[str, dict[int, WantedDpu]], list[str]]:
    """The DPUs by server and index, and the faults. A server with a fault has no DPUs, so that it causes no more."""
    request: dict[str, dict[int, WantedDpu]] = {}
    faults = []
    for server in servers:
        name = (server["name"] or "").strip()
        dpus, own_faults = _dpus(name, server["dpus"] or [])
        if not name:
            faults.append("A server's name is empty. Give its name in Netris's inventory.")
            continue
        if name in request:
            own_faults.append(f"The server {name} is listed twice. Give all its DPUs in one entry.")
        request[name] = {} if own_faults else dpus
        faults += own_faults
    return request, faults


def _dpus(server: str, entries: list[Mapping[str, Any]]) -> tuple[dict[int, WantedDpu], list[str]]:
    indexes = [position if entry.get("index") is None else entry["index"] for position, entry in enumerate(entries, 1)]
    faults = [
        f"{dpu_name(index, server)} is listed {count} times. Give each DPU its own index."
        for index, count in Counter(indexes).items()
        if count > 1
    ]
    dpus = {}
    for index, entry in zip(indexes, entries):
        if not 1 <= index <= MAX_INDEX:
            faults.append(f"A DPU of {server} has the index {index}. Give a number from 1 to {MAX_INDEX}.")
        settings = {}
        for option, parse in _PARSERS.items():
            text = "" if entry.get(option) is None else str(entry[option]).strip()
            try:
                if text:
                    settings[option] = parse(text)
            except ValueError as remedy:
                faults.append(f"{dpu_name(index, server)}: {option} is {text!r}. {remedy}")
        dpus[index] = WantedDpu(entry.get("state") != "absent", settings)
    return dpus, faults


def _serial_number(text: str) -> str:
    if not re.fullmatch("[!-~]+", text):
        raise ValueError("Give the serial number alone, in ASCII and without spaces.")
    return text


def _vf_count(text: str) -> int:
    if not 0 <= int(text) <= MAX_VFS:
        raise ValueError(f"Give a number from 0 to {MAX_VFS}.")
    return int(text)


def _port(text: str) -> str | None:
    if not re.fullmatch(f"eth[1-9][0-9]{{0,3}}|{UNMAPPED}", text.lower()):
        raise ValueError("Give one of the server's ports as Netris names it, such as eth9.")
    return None if text.lower() == UNMAPPED else text.lower()


def _address(text: str) -> str:
    try:
        return AUTO if text.lower() == AUTO else str(ipaddress.ip_address(text))
    except ValueError:
        raise ValueError("Give an IP address without a prefix length, or auto.") from None


def _asn(text: str) -> str:
    if text.lower() == AUTO:
        return AUTO
    if not re.fullmatch("[0-9]{1,10}", text) or not 1 <= int(text) <= MAX_ASN:
        raise ValueError(f"Give a number from 1 to {MAX_ASN}, or auto.")
    return str(int(text))


_PARSERS: dict[str, Any] = {
    "serial_number": _serial_number,
    "vf_count": _vf_count,
    **dict.fromkeys(ROLES, _port),
    "management_address": _address,
    "loopback_address": _address,
    "asn": _asn,
    "profile": str,
}
SETTINGS = tuple(_PARSERS)
