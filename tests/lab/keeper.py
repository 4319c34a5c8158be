"""First process of a lab's namespaces. When it ends, the kernel ends everything else in the lab."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.lab.core import BRIDGE, CONTROLLER_ADDRESS, DPU_NETWORK, NAMES


def prepare(directory):
    for command in (
        "link set lo up",
        # Without an address of its own, a bridge takes a new one as hosts come and go.
        f"link add {BRIDGE} address 02:00:00:00:00:01 type bridge",
        f"address add {CONTROLLER_ADDRESS}/24 dev {BRIDGE}",
        f"link set {BRIDGE} up",
        f"route add local {DPU_NETWORK} dev lo",
    ):
        subprocess.run(["ip", *command.split()], check=True, timeout=10)
    subprocess.run(["hostname", "controller"], check=True, timeout=10)
    files = {
        "hosts": "127.0.0.1 localhost\n::1 localhost\n" + "".join(f"{ip} {name}\n" for name, ip in NAMES.items()),
        "resolv.conf": "nameserver 127.0.0.1\n",  # nothing listens there: a controller has no cluster DNS
    }
    for name, text in files.items():
        (directory / f"etc-{name}").write_text(text)
        subprocess.run(["mount", "--bind", directory / f"etc-{name}", f"/etc/{name}"], check=True, timeout=10)


def main(directory, seconds):
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(0))
    signal.alarm(seconds)
    prepare(directory)
    (directory / "ready").touch()
    while True:
        try:
            os.wait()
        except ChildProcessError:
            time.sleep(0.1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
