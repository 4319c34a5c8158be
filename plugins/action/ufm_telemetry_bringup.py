from __future__ import annotations

from ..plugin_utils.images.actions import BringupAction


class ActionModule(BringupAction):
    pass
