from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.roles import dts
from ..plugin_utils.steps.action import Step, StepAction


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "expose": dts.expose,
        "withdraw": dts.withdraw,
        "list_dpus": dts.list_dpus,
    }
