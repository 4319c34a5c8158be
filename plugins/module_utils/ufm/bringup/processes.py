"""The processes of a bring-up TI. A mark in their environment proves them ours, which a pid file cannot."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from collections.abc import Collection
from pathlib import Path

from ...errors import TelemetryError

MARK = "AIFABRIC_BRINGUP"  # holds the folder of the revision that the process belongs to
HEAD_START_SECONDS = 3
STOP_SECONDS = 15
LISTENING = "0A"


def find(home: Path) -> dict[int, str]:
    """The name of each process's revision, by pid, for the TI whose revisions are in `home`."""
    return _marked(f"{os.path.realpath(home)}/")


def marks_on_this_host() -> set[str]:
    """Of all TIs, without those that have a network, and so ports, of their own."""
    marks = set()
    for pid, mark in _marked("").items():
        with contextlib.suppress(OSError):
            if os.path.samefile(f"/proc/{pid}/ns/net", "/proc/self/ns/net"):
                marks.add(mark)
    return marks


def _marked(start: str) -> dict[int, str]:
    """The rest of each mark that begins with `start`, by pid."""
    prefix = os.fsencode(f"{MARK}={start}")
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended, or is another user's
            for variable in (process / "environ").read_bytes().split(b"\0"):
                if variable.startswith(prefix):
                    found[int(process.name)] = os.fsdecode(variable.removeprefix(prefix))
    return found


def stop(home: Path, revision: str | None = None) -> None:
    """Ends the processes of one revision, or of all. Each is asked once, and killed if it stays.

    Parents have a head start, since Supervisor would start a program again that ends before it does.
    """
    started = time.monotonic()
    asked: set[int] = set()
    while pids := {pid for pid, name in find(home).items() if revision in (None, name)}:
        waited = time.monotonic() - started
        if waited > 2 * STOP_SECONDS:
            raise TelemetryError(f"The processes {sorted(pids)} of {home} do not end. Check the HCA's driver.")
        late = waited > STOP_SECONDS
        eldest = {pid for pid in pids if _parent(pid) not in pids}
        for pid in [*eldest, *(pids - eldest if waited > HEAD_START_SECONDS else ())]:
            if late or pid not in asked:
                asked.add(pid)
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL if late else signal.SIGTERM)
        time.sleep(0.1)


def _parent(pid: int) -> int | None:
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return None


def listens(pids: Collection[int], port: int) -> bool:
    sockets = set()
    for table in Path("/proc/net").glob("tcp*"):
        for row in (line.split() for line in table.read_text().splitlines()[1:]):
            if row[3] == LISTENING and row[1].endswith(f":{port:04X}"):
                sockets.add(f"socket:[{row[9]}]")
    for pid in pids:
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    if os.readlink(descriptor) in sockets:
                        return True
    return False
