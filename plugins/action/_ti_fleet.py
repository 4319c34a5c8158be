from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.rollout import fleet_steps, upgrade
from ..plugin_utils.steps.action import Step, StepAction


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "check": fleet_steps.check,
        "plan": fleet_steps.plan,
        "register": fleet_steps.register,
        "plan_batch": upgrade.plan,
        "pause": upgrade.pause,
        "resume": upgrade.resume,
    }
