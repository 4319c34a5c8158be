"""Lets a play see what check mode has planned so far, which Ansible tells only to callbacks."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: planned_changes
type: aggregate
short_description: Note each change that check mode plans
description:
  - Writes a line for each host and task, to the file that E(AIFABRIC_PLANNED_CHANGES) then names.
  - Does nothing outside check mode.
"""


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "planned_changes"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = not context.CLIARGS.get("check")
        self._notes = Path(constants.DEFAULT_LOCAL_TMP, "planned_changes")  # Ansible deletes that folder at the end
        if not self.disabled:
            self._notes.touch()
            os.environ["AIFABRIC_PLANNED_CHANGES"] = str(self._notes)

    def v2_runner_on_ok(self, result: Any) -> None:
        if result.is_changed():
            host = result.host if hasattr(result, "host") else result._host  # public from ansible-core 2.19
            with self._notes.open("a", encoding="utf-8") as notes:
                notes.write(f"{host.get_name()}: {result.task_name.removeprefix('aifabric.telemetry.')}\n")
