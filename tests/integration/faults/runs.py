"""A run of ansible-playbook in the background, which can be killed."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from tests.playbooks import Run

LIMIT = 150  # seconds


def _family(pid):
    """Ansible's workers leave its process group."""
    children = []
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children += listing.read_text().split()
    return [pid, *(member for child in children for member in _family(int(child)))]


class Running:
    def __init__(self, playbook, inventory):
        self._output = tempfile.TemporaryFile("w+", dir=inventory.parent)  # noqa: SIM115
        self._deadline = time.monotonic() + LIMIT
        self._process = subprocess.Popen(
            ["ansible-playbook", f"aifabric.telemetry.{playbook}", "-i", inventory],
            env={
                **os.environ,
                "ANSIBLE_NOCOLOR": "1",
                "ANSIBLE_FORCE_COLOR": "0",
                "ANSIBLE_PIPELINING": "1",
                "ANSIBLE_LOCAL_TEMP": str(inventory.parent / "tmp"),  # what a killed run leaves goes with the lab
            },
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )

    @property
    def has_ended(self):
        return self._process.poll() is not None

    def kill(self):
        for pid in () if self.has_ended else _family(self._process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def result(self):
        """Its code is None if it overran the limit."""
        try:
            code = self._process.wait(max(self._deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            code = None
            self.kill()
            self._process.wait()
        with self._output:
            self._output.seek(0)
            return Run(code, self._output.read())
