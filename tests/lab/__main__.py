"""Start, enter and stop the lab. LAB_DIR names its folder, so several labs can run side by side."""

import argparse
import os
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from tests.lab import cluster, hosts, inventory
from tests.lab.core import Lab, LabError

PARTS = {"hosts": hosts, "cluster": cluster}


def parse():
    parser = argparse.ArgumentParser(prog="lab", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    up = actions.add_parser("up", help="start a lab and leave it running")
    run = actions.add_parser("run", help="start a new lab, run a command in it, and stop it")
    enter = actions.add_parser("exec", help="run a command in the running lab")
    start = actions.add_parser("start", help="from inside: start parts that are not running")
    actions.add_parser("down", help="stop the lab and delete its folder")
    for action in (up, run, start):
        action.add_argument("--parts", default=",".join(PARTS), help="any of %(default)s, or none")
    for action in (up, run):
        action.add_argument("--minutes", type=int, default=120, help="the lab ends itself after this time")
    for action in (run, enter):
        action.add_argument("command", nargs="+")
    return parser.parse_args()


def start(names):
    lab = Lab.current()
    parts = {name: part for name, part in PARTS.items() if name in names.split(",")}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda part: part.start(lab), parts.values()))
    inventory.write(lab, fabric="hosts" in parts, cluster="cluster" in parts)


def up(lab, arguments):
    lab.up(arguments.minutes * 60)
    if lab.enter([sys.executable, "-m", "tests.lab", "start", "--parts", arguments.parts]):
        lab.down()
        raise LabError("The lab did not start.")


def main():
    arguments = parse()
    if arguments.action == "start":
        return start(arguments.parts)
    if arguments.action == "run":
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the lab is stopped
        lab = Lab(tempfile.mkdtemp(prefix="lab-", dir="/var/tmp"))
        try:
            up(lab, arguments)
            return lab.enter(arguments.command)
        finally:
            lab.down()
    lab = Lab(os.environ.get("LAB_DIR", "/var/tmp/aifabric-lab"))
    if arguments.action == "exec":
        return lab.enter(arguments.command)
    return up(lab, arguments) if arguments.action == "up" else lab.down()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as error:
        sys.exit(str(error))
