"""Whose each VF is, in the names that Prometheus has for it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InvalidInput, listing
from ..kube.client import Json

_PLAIN = re.compile(r"[A-Za-z0-9_-]{1,63}")  # so that a name can stand in a selector as it is


class Owner(NamedTuple):
    tenant: str
    vnet: str


@dataclass(frozen=True)
class Vf:
    dpu: str
    interface: str
    instances: tuple[str, ...]  # its DPU's values of the label dpu_instance
    owner: Owner


@dataclass(frozen=True)
class Assignment:
    vfs: list[Vf]
    unmatched: list[str]
    shared: list[str]

    @property
    def warnings(self) -> list[str]:
        if not self.unmatched:
            return []
        return [
            f"The traffic of {listing(self.unmatched)} counts for no tenant: no single DPU of DTS has that serial "
            "number or management address. Check both against DPF's DPU objects, and that DTS is exposed."
        ]


def assign(rows: list[Json], dpus: list[Json]) -> Assignment:
    """`rows` has one entry for each VF and V-Net; `dpus` is what dts_info returns."""
    _check(rows, dpus)
    instances = _match({row["dpu"]: row for row in rows}, dpus)
    owners = defaultdict(set)
    for row in rows:
        owners[row["dpu"], row["interface"]].add(Owner(_text(row, "tenant") or "unknown", _text(row, "vnet")))
    matched = {key: owners[key] for key in sorted(owners) if key[0] in instances}
    return Assignment(
        vfs=[Vf(dpu, interface, instances[dpu], _together(found)) for (dpu, interface), found in matched.items()],
        unmatched=sorted({dpu for dpu, _ in owners} - instances.keys()),
        shared=[f"{interface}-{dpu}" for (dpu, interface), found in matched.items() if len(found) > 1],
    )


def _together(owners: set[Owner]) -> Owner:
    """A VF's counters do not tell its VLANs apart, so a VF in several V-Nets counts once, under all their names."""
    return Owner(*("+".join(sorted(set(names))) for names in zip(*owners)))


def _match(wanted: dict[str, Json], dpus: list[Json]) -> dict[str, tuple[str, ...]]:
    """A serial number comes before an address. A DPU that two claim alike is nobody's."""
    by_serial, by_address = defaultdict(set), defaultdict(set)
    for position, dpu in enumerate(dpus):
        by_serial[_text(dpu, "serial_number").upper()].add(position)
        for address in dpu.get("addresses") or []:
            by_address[str(address).lower()].add(position)
    serials = {name: _text(row, "serial_number").upper() for name, row in wanted.items()}
    found = _one_to_one((name, by_serial[serial]) for name, serial in serials.items() if serial)
    taken = set(found.values())
    addresses = {name: _text(row, "management_address").partition("/")[0].lower() for name, row in wanted.items()}
    found |= _one_to_one((name, by_address[at] - taken) for name, at in addresses.items() if name not in found)
    return {name: tuple(dpus[position]["dpu_instances"]) for name, position in found.items()}


def _one_to_one(candidates: Iterable[tuple[str, set[int]]]) -> dict[str, int]:
    claims = defaultdict(list)
    for name, positions in candidates:
        if len(positions) == 1:
            claims[min(positions)].append(name)
    return {names[0]: position for position, names in claims.items() if len(names) == 1}


def _check(rows: list[Json], dpus: list[Json]) -> None:
    faults = []
    for number, row in enumerate(rows, 1):
        if not (isinstance(row.get("dpu"), str) and row["dpu"] and _text(row, "vnet")):
            faults.append(f"entry {number} of vfs lacks dpu or vnet")
        if not _is_plain(row.get("interface")):
            faults.append(f"entry {number} of vfs has the interface {row.get('interface')!r}, not one such as pf0vf3")
    for number, dpu in enumerate(dpus, 1):
        names = dpu.get("dpu_instances")
        if not (isinstance(names, list) and names and all(map(_is_plain, names))):
            faults.append(f"entry {number} of dpus has no list of DNS labels as dpu_instances")
    if faults:
        raise InvalidInput(
            f"Cannot publish the tenants: {listing(faults)}. Give the vfs that netris_dpu_info returns with "
            "memberships, and the dpus that dts_info returns."
        )


def _is_plain(name: object) -> bool:
    return isinstance(name, str) and bool(_PLAIN.fullmatch(name))


def _text(row: Json, key: str) -> str:
    return "" if row.get(key) is None else str(row[key]).strip()
