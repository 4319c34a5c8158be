from __future__ import annotations

import contextlib
from pathlib import Path

from ..plugin_utils.images.action import ImageAction, Json


class ActionModule(ImageAction):
    module_name = "aifabric.telemetry.ufm_plugin"

    def _converge(self, arguments: Json) -> Json:
        """The controller calls UTM with the same CA, so one file there serves both."""
        if arguments.get("ca_cert"):
            with contextlib.suppress(OSError):  # the module then looks on the host
                arguments["ca_content"] = Path(arguments["ca_cert"]).expanduser().read_text("ascii", "ignore")
        return super()._converge(arguments)
