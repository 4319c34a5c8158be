from __future__ import annotations

from ..plugin_utils.images.action import ImageAction


class ActionModule(ImageAction):
    module_name = "aifabric.telemetry.ufm_telemetry_instances"
