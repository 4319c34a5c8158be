from __future__ import annotations

from ..plugin_utils.images.actions import InstancesAction


class ActionModule(InstancesAction):
    pass
