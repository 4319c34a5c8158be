"""UTM with its coverage of the fabric, and the other services that the chains pass through."""

from __future__ import annotations

from typing import NamedTuple

from .states import FAULT, OK, PARTS, UNKNOWN, State, state_of
from .text import Json, href

COVERAGE = {"full": (OK, "Full coverage"), "partial": (FAULT, "Partial coverage"), "none": (FAULT, "No coverage")}


class Utm(NamedTuple):
    state: State
    url: str
    href: str
    coverage_state: State
    coverage: str
    reason: str
    running: int | None
    ports: tuple[int, int] | None  # collected, enabled


class Service(NamedTuple):
    state: State
    kind: str
    name: str
    href: str
    detail: str


def utms(health: Json) -> list[Utm]:
    return sorted(map(_utm, health.get("utm", [])), key=lambda utm: utm.state)


def others(health: Json) -> list[Service]:
    return sorted(map(_service, health.get("services", [])), key=lambda service: service.state)


def _utm(item: Json) -> Utm:
    coverage, url = item.get("coverage", {}), item.get("url", "")
    state, words = COVERAGE.get(coverage.get("verdict"), (UNKNOWN, "Coverage unknown"))
    running, collected, enabled = (
        value if isinstance(value, int) else None
        for value in map(coverage.get, ("running_instances", "collected_ports", "enabled_ports"))
    )
    ports = (collected, enabled) if collected is not None and enabled else None
    return Utm(state_of(item.get("state")), url, href(url), state, words, coverage.get("reason", ""), running, ports)


def _service(item: Json) -> Service:
    kind, name = str(item.get("kind", "")), item.get("name", "")
    return Service(state_of(item.get("state")), PARTS.get(kind, kind), name, href(name), item.get("detail", ""))
