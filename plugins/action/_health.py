from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.health import asking, looking, verdict
from ..plugin_utils.steps.action import Step, StepAction


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "look": looking.look,
        "look_at_tis": looking.look_at_tis,
        "look_at_netris": looking.look_at_netris,
        "ask": asking.ask,
        "say": verdict.say,
        "fail": verdict.fail,
    }
