from __future__ import annotations

from ..plugin_utils.images.actions import UtmAction


class ActionModule(UtmAction):
    pass
