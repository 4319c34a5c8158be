from __future__ import annotations

from ..modules import utm_members
from ..plugin_utils.controller_action import ControllerAction, Json


class ActionModule(ControllerAction):
    options = utm_members.OPTIONS

    def work(self, params: Json) -> Json:
        return utm_members.run(params, bool(self._task.check_mode))
