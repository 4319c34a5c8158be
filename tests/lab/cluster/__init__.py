"""The lab's Kubernetes cluster."""

from importlib import import_module
from importlib.util import find_spec

from tests.lab.cluster import control_plane
from tests.lab.cluster.control_plane import DNS_ADDRESS

__all__ = ["DNS_ADDRESS", "start"]


def start(lab):
    control_plane.start(lab)
    if find_spec("tests.lab.monitoring"):
        import_module("tests.lab.monitoring").start(lab)
