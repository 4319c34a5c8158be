"""The run as a task's host sees it, for working out routes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any


class TaskInventory:
    def __init__(self, task_vars: Mapping[str, Any], templar: Any) -> None:
        self.host = str(task_vars["inventory_hostname"])
        self._variables = task_vars
        self._templar = templar
        self._others: dict[str, Mapping[str, Any]] = {}  # Ansible gathers a host's variables anew at each access

    def group(self, name: str) -> Sequence[str]:
        return self._variables["groups"].get(name, [])

    def variable(self, name: str, host: str | None = None) -> Any:
        value = self.own(name) if host is None or host == self.host else self._of(host).get(name)
        return (value.strip() if isinstance(value, str) else value) or None

    def own(self, name: str) -> Any:
        """As it was given, or None."""
        return self._templar.template(self._variables[name]) if name in self._variables else None

    def _of(self, host: str) -> Mapping[str, Any]:
        if host not in self._others:
            hostvars = self._variables["hostvars"]
            self._others[host] = hostvars[host] if host in hostvars else {}  # noqa: SIM401 (it has no default)
        return self._others[host]
