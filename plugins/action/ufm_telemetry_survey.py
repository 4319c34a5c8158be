"""A host's whole preflight in one task, since Ansible's cost is per task and host."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase

from ..module_utils.errors import InvalidInput
from ..plugin_utils.plain import plain
from ..plugin_utils.rollout.routes import Json, planned_route
from ..plugin_utils.settings.kinds import answer
from ..plugin_utils.task_inventory import TaskInventory
from . import ufm_telemetry_bringup, ufm_telemetry_instances

OPTIONS = {"arguments": {"type": "dict", "required": True}, "prune": {"type": "bool", "default": False}}
PASSED_ON = ("image", "diff", "warnings", "deprecations", "ansible_facts")  # from the result of the module
# The one variable of the role that has a type. The others are checked where they are read.
VARIABLES: dict[str, Json] = {"ufm_telemetry_instances": {"type": "list", "elements": "dict", "required": True}}


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(OPTIONS)
        task_vars = task_vars or {}
        inventory = TaskInventory(task_vars, self._templar)
        given = {name: value for name in VARIABLES if (value := answer(inventory.own(name), name, "raw")) != ""}
        checked = ArgumentSpecValidator(VARIABLES).validate(given)
        if checked.error_messages:
            return {"failed": True, "msg": "\n".join(["Validation of arguments failed:", *checked.error_messages])}
        try:
            further = answer(inventory.own("ufm_telemetry_options"), "ufm_telemetry_options", "mapping", {})
        except InvalidInput as error:
            return {"failed": True, "msg": str(error)}

        arguments = {
            **plain(options["arguments"]),
            **further,
            "instances": given["ufm_telemetry_instances"],
            "prune": options["prune"],
        }
        plan = self._plan(arguments, task_vars)
        if plan.get("unreachable"):
            return plan
        shown: Json = {key: plan[key] for key in PASSED_ON if key in plan}
        changed = bool(self._task.check_mode and plan["changed"])
        return {**shown, "changed": changed, "route": planned_route(inventory, plan)}

    def _plan(self, arguments: Json, task_vars: Json) -> Json:
        """The result of the host's module in check mode."""
        task = self._task.copy()
        task.args, task.check_mode = arguments, True
        plugin: Any = ufm_telemetry_bringup if arguments.get("package") else ufm_telemetry_instances
        action = plugin.ActionModule(
            task, self._connection, self._play_context, self._loader, self._templar, self._shared_loader_obj
        )
        return dict(action.run(task_vars=task_vars))
