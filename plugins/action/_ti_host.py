from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.rollout import host_steps, upgrade
from ..plugin_utils.steps.action import Step, StepAction


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "plan": host_steps.plan,
        "stage": host_steps.stage,
        "apply": host_steps.apply,
        "finish": host_steps.finish,
        "plan_maintenance": host_steps.plan_maintenance,
        "require_registration": host_steps.require_registration,
        "plan_removal": host_steps.plan_removal,
        "remove": host_steps.remove,
        "note": upgrade.note,
        "replace": upgrade.replace,
        "go_back": upgrade.go_back,
        "finish_wave": upgrade.finish,
    }
