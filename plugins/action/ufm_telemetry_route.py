from __future__ import annotations

from ansible.plugins.action import ActionBase

from ..module_utils.errors import TelemetryError
from ..plugin_utils.rollout.routes import Json, leaving_route, planned_route, route
from ..plugin_utils.task_inventory import TaskInventory

OPTIONS = {"instances": {"type": "list", "elements": "dict"}, "plan": {"type": "dict"}, "removal": {"type": "dict"}}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(OPTIONS, required_one_of=[list(OPTIONS)])
        inventory = TaskInventory(task_vars or {}, self._templar)
        if options["plan"] is not None:
            return {"changed": False, "route": planned_route(inventory, options["plan"])}
        try:
            if options["removal"] is not None:
                return {"changed": False, "route": leaving_route(inventory, options["removal"])}
            return {"changed": False, "route": route(inventory, options["instances"])}
        except TelemetryError as error:
            return {"failed": True, "msg": str(error)}
