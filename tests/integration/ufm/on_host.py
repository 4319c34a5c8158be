"""Runs a module inside a lab host, where its ports, folders and HCAs are, without a playbook."""

import json
import sys
from pathlib import Path

from tests import modules
from tests.lab.core import ROOT


def call(host, outcome, module, /, *, prefix=(), **options):
    """`outcome` is "run" or "fail", as in tests/modules.py."""
    path = f"{ROOT}:{ROOT}/build/collections"
    command = [*prefix, sys.executable, Path(__file__), outcome, module]
    return json.loads(host.run(command, input=json.dumps(options, default=str), env={"PYTHONPATH": path}).stdout)


def starts(host):
    """Changes whenever a container is replaced or restarted."""
    return {name: (found["Id"], found["State"]["StartedAt"]) for name, found in host.containers().items()}


if __name__ == "__main__":
    print(json.dumps(getattr(modules, sys.argv[1])(sys.argv[2], **json.load(sys.stdin))))
