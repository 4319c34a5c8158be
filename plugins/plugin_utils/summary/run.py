"""A run at its end."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

Variables = Mapping[str, Any]


class Run:
    """`remaining` are those of the run's `hosts` that have not failed."""

    def __init__(
        self,
        hostvars: Mapping[str, Variables],
        groups: Mapping[str, Sequence[str]],
        hosts: Sequence[str],
        remaining: Collection[str],
        *,
        check_mode: bool,
    ) -> None:
        self.hostvars = hostvars
        self.groups = groups
        self.check_mode = check_mode
        self.hosts = {host: hostvars[host] for host in hosts}  # Ansible gathers them anew at each access
        self.remaining = set(remaining)
        self.dropped = [host for host in hosts if host not in self.remaining]

    def results(self, name: str) -> dict[str, Variables]:
        """By host, what a task registered under `name` where it ran and did not fail."""
        found = {host: variables[name] for host, variables in self.hosts.items() if name in variables}
        return {host: result for host, result in found.items() if succeeded(result)}

    def changed(self, name: str) -> dict[str, Variables]:
        return {host: result for host, result in self.results(name).items() if result.get("changed")}


def succeeded(result: Variables) -> bool:
    return not any(result.get(key) for key in ("skipped", "failed", "unreachable"))


def ti_survey(variables: Variables) -> Variables:
    return variables.get("_ufm_telemetry_found_earlier") or variables.get("_ufm_telemetry_found") or {}


def ti_route(variables: Variables) -> Variables:
    """A TI host's route, with the plan for its instances. Empty for other hosts."""
    return ti_survey(variables).get("route") or {}
