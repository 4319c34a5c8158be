from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.roles import utm
from ..plugin_utils.steps.action import Step, StepAction


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "run": utm.run,
        "stage": utm.stage,
        "stage_on_standby": utm.stage_on_standby,
        "check_removal": utm.check_removal,
        "remove": utm.remove,
        "update_members": utm.update_members,
    }
