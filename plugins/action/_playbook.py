from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.roles import common
from ..plugin_utils.steps.action import Step, StepAction
from ..plugin_utils.summary import closing


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "prepare": common.prepare,
        "announce_removal": common.announce_removal,
        "close": closing.close,
    }
