from __future__ import annotations

from typing import ClassVar

from ..plugin_utils.roles import netris
from ..plugin_utils.steps.action import Step, StepAction


class ActionModule(StepAction):
    steps: ClassVar[dict[str, Step]] = {
        "plan": netris.plan,
        "register": netris.register,
        "attach": netris.attach,
        "publish": netris.publish,
    }
