from __future__ import annotations

from ..modules import hostlist_info
from ..plugin_utils.controller_action import ControllerAction, Json


class ActionModule(ControllerAction):
    options = hostlist_info.OPTIONS
    rules = hostlist_info.RULES

    def work(self, params: Json) -> Json:
        return hostlist_info.run(params["path"], params["text"])
