"""What must happen to the DPUs of each server, and what speaks against it. Nothing here asks the controller."""

from __future__ import annotations

import contextlib
import ipaddress
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..errors import listing
from .client import Json
from .dpu_request import AUTO, SETTINGS, WantedDpu
from .names import dpu_name, vf_names
from .servers import ROLES, dpus_of, mappings

Settings = dict[str, Any]  # one DPU, by option name

FIXED = ("vf_count", *ROLES)
REQUIRED = ("serial_number", "vf_count", "port1")
ASSIGNED = ("management_address", "loopback_address", "asn")
UNIQUE = ("serial_number", "management_address", "loopback_address")


class Plan(NamedTuple):
    """`server` is as read. It is `deleted` when an earlier run got no further than that."""

    server: Json
    before: dict[int, Settings]
    after: dict[int, Settings]
    deleted: bool = False

    @property
    def name(self) -> str:
        return str(self.server["name"])

    @property
    def removed(self) -> list[int]:
        return [index for index in self.before if index not in self.after]

    @property
    def fixed_changes(self) -> list[str]:
        return [
            f"{option} of {dpu_name(index, self.name)} from {self.before[index][option]} to {value}"
            for index, option, value in self.changes()
            if option in FIXED and index in self.before
        ]

    @property
    def action(self) -> str:
        if self.deleted or self.fixed_changes:
            return "recreate"
        return "none" if self.before == self.after else "update"

    @property
    def created_vfs(self) -> list[str]:
        return self._vfs(self.after, self.before)

    @property
    def destroyed_vfs(self) -> list[str]:
        return self._vfs(self.before, self.after)

    def changes(self) -> Iterator[tuple[int, str, Any]]:
        """The index, option and new value of every setting that is written."""
        for index, dpu in self.after.items():
            old = self.before.get(index, {})
            yield from ((index, option, value) for option, value in dpu.items() if value != old.get(option))

    def _vfs(self, dpus: Mapping[int, Settings], surviving: Mapping[int, Settings]) -> list[str]:
        indexes = [index for index in dpus if index not in surviving or self.action == "recreate"]
        return [name for index in indexes for name in _vfs_of(dpus[index], index, self.name)]


def settings_of(server: Json) -> dict[int, Settings]:
    found = {}
    for dpu in dpus_of(server):
        values = {**dpu._asdict(), **mappings(dpu.raw)}
        found[dpu.index] = {option: values.get(option) for option in SETTINGS}
    return found


def satisfies(option: str, actual: Any, wanted: Any) -> bool:
    if option in ASSIGNED and wanted == AUTO:
        return actual is not None
    return bool(_canonical(option, actual) == _canonical(option, wanted))


def plan_server(server: Json, wanted: Mapping[int, WantedDpu], deleted: bool = False) -> Plan:
    before = settings_of(server)
    after = dict(before)
    for index, (present, settings) in wanted.items():
        if present:
            old = before.get(index) or dict.fromkeys(SETTINGS)
            after[index] = {**old, **{key: new for key, new in settings.items() if not satisfies(key, old[key], new)}}
        else:
            after.pop(index, None)
    return Plan(server, before, dict(sorted(after.items())), deleted)


def server_faults(plan: Plan, wanted: Mapping[int, WantedDpu]) -> list[str]:
    """What was wrong before, and is not touched, is no fault."""
    return [*_dpu_faults(plan), *_port_faults(plan), *_removal_faults(plan, wanted)]


def duplicate_faults(plans: list[Plan], others: Iterable[Json]) -> list[str]:
    """Serial numbers and addresses that two DPUs would share. `others` are the servers that were not asked for."""
    holders = defaultdict(list)
    for name, dpus in [*((plan.name, plan.after) for plan in plans), *((s["name"], settings_of(s)) for s in others)]:
        for index, dpu in dpus.items():
            for option in UNIQUE:
                holders[option, _canonical(option, dpu[option])].append(dpu_name(index, name))
    claimed = dict.fromkeys(claim for plan in plans for claim in claims(plan))
    return [
        f"{listing(holders[option, value])} would share the {option} {value}. Give each DPU its own."
        for option, value in claimed
        if len(holders[option, value]) > 1
    ]


def claims(plan: Plan) -> list[tuple[str, str]]:
    """The values that the server newly takes, and that no other DPU may have."""
    return [(key, _canonical(key, value)) for _, key, value in plan.changes() if key in UNIQUE and value != AUTO]


def write_order(plans: list[Plan]) -> tuple[list[Plan], list[str]]:
    """A card that moves leaves its old server first, so that no two DPUs ever share its serial number."""
    owners = {
        (option, _canonical(option, dpu[option])): plan.name
        for plan in plans
        for dpu in plan.before.values()
        for option in UNIQUE
    }
    sources = {plan.name: {owners.get(claim, plan.name) for claim in claims(plan)} - {plan.name} for plan in plans}
    both = sorted({source for each in sources.values() for source in each if sources[source]})
    fault = (
        f"{listing(both)} would both take a serial number or address from another server and hand one over. "
        "Free it in one run, and use it in the next."
    )
    return sorted(plans, key=lambda plan: bool(sources[plan.name])), [fault] if both else []


def _canonical(option: str, value: Any) -> Any:
    if value is not None and option == "serial_number":
        return value.upper()
    if value is not None and option.endswith("_address"):
        with contextlib.suppress(ValueError):
            return str(ipaddress.ip_address(value))
    return value


def _vfs_of(dpu: Settings, index: int, server: str) -> list[str]:
    ports = 2 if dpu["port2"] else 1
    return vf_names(dpu["vf_count"] // ports * ports, ports, index, server)


def _dpu_faults(plan: Plan) -> Iterator[str]:
    for index, dpu in plan.after.items():
        name, old = dpu_name(index, plan.name), plan.before.get(index)
        missing = [option for option in REQUIRED if dpu[option] is None and (not old or old[option] is not None)]
        if missing:
            yield f"{name} {'would lack' if old else 'is new and lacks'} {', '.join(missing)}. Give a value for each."
        if not old and index > 1 and index - 1 not in plan.after:
            yield f"{name} cannot be added without {dpu_name(index - 1, plan.name)}. Number the DPUs with no gap."
        count = dpu["vf_count"] or 0
        if dpu["port2"] and count % 2 and not (old and old["port2"] and old["vf_count"] == count):
            yield f"{name}: {count} VFs cannot be split evenly over two ports. Use {count - 1} or {count + 1}."


def _port_faults(plan: Plan) -> Iterator[str]:
    uses = Counter(dpu[role] for dpu in plan.after.values() for role in ROLES)
    count = int(plan.server.get("portCount") or 0)
    for port in dict.fromkeys(value for _, option, value in plan.changes() if option in ROLES and value):
        if uses[port] > 1:
            yield f"{port}@{plan.name} would be mapped {uses[port]} times. Give each DPU port its own."
        if int(port.removeprefix("eth")) > count:
            yield (
                f"{plan.name} has {count} ports, so no {port}. Choose a lower one, or create the server with more: "
                "its port count includes the DPUs' ports."
            )


def _removal_faults(plan: Plan, wanted: Mapping[int, WantedDpu]) -> Iterator[str]:
    for index in plan.removed:
        name, serial = dpu_name(index, plan.name), plan.before[index]["serial_number"]
        meant = wanted[index].settings.get("serial_number")
        if meant and not satisfies("serial_number", serial, meant):
            yield f"{name} has the serial number {serial}, not {meant}. Give the index of the DPU to remove."
        elif index < max(plan.after, default=0):
            yield (
                f"{name} cannot go while {dpu_name(max(plan.after), plan.name)} stays: Netris only lowers a server's "
                "DPU count. Remove the later DPUs too."
            )
