"""Kills the run, with no chance to clean up, once a task has changed something."""

import os
import signal

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "kill_after_change"
    changed = False

    def v2_runner_on_ok(self, result):
        self.changed |= bool(result.is_changed())

    def v2_playbook_on_task_start(self, task, is_conditional):
        if self.changed:
            os.kill(os.getpid(), signal.SIGKILL)
