"""What the DPF stand-in knows beyond the API server: the DPU cluster's side, its own settings and its records."""

import contextlib
import copy
import fcntl
import json

from tests.lab.cluster.api import folder

NODE_PORTS = range(30342, 30442)
EMPTY = {
    "settings": {"lag": 0.15, "sync": 0.15, "retire": 0.3, "chart_ports": ["httpserverport"], "applications": None},
    "held": False,
    "dpus": [],  # {name, host, address, namespace, owner}
    "owners": [],  # [namespace, name] of each deployment or standalone service that has its own DPUs
    "without_hostnames": [],  # likewise
    "silent": [],  # addresses
    "links_down": [],  # [DPU, HCA]
    "node_ports": {},  # DPUService uid: {port name: DPU-side nodePort}
    "node_effects": [],
    "timers": {},
}


def file(lab):
    return folder(lab) / "dpf.json"


def read(lab):
    return json.loads(file(lab).read_text()) if file(lab).exists() else copy.deepcopy(EMPTY)


@contextlib.contextmanager
def locked(lab):
    """The state, to change. The controller holds this lock for each pass, so none runs meanwhile."""
    with (folder(lab) / "dpf.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        state = read(lab)
        try:
            yield state
        finally:
            text = json.dumps(state)
            if not file(lab).exists() or text != file(lab).read_text():
                draft = file(lab).with_suffix(".new")
                draft.write_text(text)
                draft.replace(file(lab))
