"""Stopping a bring-up TI, on real processes."""

import os
import subprocess
import sys

from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.bringup import processes

# Like Supervisor, it starts its program again if that ends before it has got round to its own signal.
SUPERVISOR = """
import signal, subprocess, sys, time
asked = []
signal.signal(signal.SIGTERM, lambda *_: asked.append(time.monotonic()))
program = None
while not asked or time.monotonic() < asked[0] + float(sys.argv[1]):
    if program is None or program.poll() is not None:
        program = subprocess.Popen(["sleep", "60"])
        print("started", flush=True)
    time.sleep(0.01)
program.terminate()
program.wait()
"""


def started(home, *command):
    environment = {**os.environ, processes.MARK: str(home / "1")}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "started\n"
    return process


def test_a_supervisor_does_not_get_to_start_its_program_again(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "HEAD_START_SECONDS", 10)
    with started(tmp_path, sys.executable, "-c", SUPERVISOR, "0.3") as supervisor:
        processes.stop(tmp_path)
        assert (supervisor.wait(10), supervisor.stdout.read(), processes.find(tmp_path)) == (0, "", {})


def test_the_child_of_a_parent_that_passes_no_signal_on_is_asked_too(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "HEAD_START_SECONDS", 0.2)
    child = "trap 'exit 7' TERM; echo started; while :; do sleep 0.05; done"
    with started(tmp_path, "sh", "-c", 'trap : TERM; sh -c "$0"; exit $?', child) as parent:
        processes.stop(tmp_path)
        assert parent.wait(10) == 7
