from __future__ import annotations

from ..plugin_utils.images.actions import PluginAction


class ActionModule(PluginAction):
    pass
