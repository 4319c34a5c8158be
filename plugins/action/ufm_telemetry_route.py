from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import TelemetryError
from ..module_utils.ufm.routes import Json, planned_route, route

OPTIONS = {"instances": {"type": "list", "elements": "dict"}, "plan": {"type": "dict"}}


class _TaskInventory:
    def __init__(self, task_vars: Json, templar: Any) -> None:
        self.host = str(task_vars["inventory_hostname"])
        self._variables = task_vars
        self._templar = templar

    def group(self, name: str) -> Sequence[str]:
        return self._variables["groups"].get(name, [])

    def variable(self, name: str, host: str | None = None) -> Any:
        if host in (None, self.host):
            value = self._templar.template(self._variables[name]) if name in self._variables else None
        else:
            hostvars = self._variables["hostvars"]
            value = hostvars[host].get(name) if host in hostvars else None
        return (value.strip() if isinstance(value, str) else value) or None


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(OPTIONS, required_one_of=[list(OPTIONS)])
        inventory = _TaskInventory(task_vars or {}, self._templar)
        if options["plan"] is not None:
            return {"changed": False, "route": planned_route(inventory, options["plan"])}
        try:
            return {"changed": False, "route": route(inventory, options["instances"])}
        except TelemetryError as error:
            return {"failed": True, "msg": str(error)}
