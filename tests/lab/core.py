"""A lab: one folder and one set of namespaces, and the processes that run inside them."""

import contextlib
import glob
import os
import shutil
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BRIDGE = "lab0"
CONTROLLER_ADDRESS = "198.19.0.1"
DPU_NETWORK = "198.18.0.0/16"  # every address in it is the controller's own
NAMES = {"controller": CONTROLLER_ADDRESS, **{f"gpu{n:02}": f"198.19.0.{10 + n}" for n in range(1, 65)}}


class LabError(Exception):
    pass


def eventually(probe, what, seconds=60, interval=0.1):
    """Return the first true value of probe(). An OSError counts as "not yet"."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            last = probe()
            if last:
                return last
        except OSError as error:
            last = error
        if time.monotonic() > deadline:
            raise LabError(f"Waited {seconds} s for {what}; last saw {last!r}")
        time.sleep(interval)


def _start_time(pid):
    """Tells a live process from a dead one, and from a later one with the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields[19]


class Lab:
    """All state is in the folder, so any process can pick a lab up."""

    def __init__(self, directory):
        self.directory = Path(directory).resolve()
        self.cgroup_prefix = f"aifabric-lab-{zlib.crc32(bytes(self.directory)):08x}-"

    @classmethod
    def current(cls):
        """The lab that this process runs in."""
        if not os.environ.get("LAB_INSIDE"):
            raise LabError("This runs inside a lab: prefix it with `tests/lab/lab run --`.")
        return cls(os.environ["LAB_DIR"])

    # From outside.

    def up(self, seconds):
        if self.pid("keeper"):
            raise LabError(f"A lab is running in {self.directory}. Stop it with `tests/lab/lab down`.")
        if self.directory.exists() and any(self.directory.iterdir()):
            self.down()
        self.directory.mkdir(parents=True, exist_ok=True)
        namespaces = ["--net", "--mount", "--uts", "--pid", "--fork", "--mount-proc"]
        self.spawn(
            "keeper", ["unshare", *namespaces, sys.executable, "-m", "tests.lab.keeper", self.directory, seconds]
        )
        self.wait("keeper", (self.directory / "ready").exists)

    def down(self):
        if not self.directory.exists():
            return
        if not self._pid_file("keeper").exists():
            raise LabError(f"{self.directory} is not a lab's folder. Choose another LAB_DIR.")
        if self.pid("keeper"):
            os.kill(self.child_of("keeper"), signal.SIGKILL)
            eventually(lambda: not self.pid("keeper"), "the lab to end")
        eventually(self._remove_cgroups, "the lab's cgroups to empty", 10)
        shutil.rmtree(self.directory)

    def _remove_cgroups(self):
        """Cgroups belong to the machine, so they outlast the lab's namespaces."""
        for folder, _, _ in os.walk("/sys/fs/cgroup", topdown=False):
            if f"/{self.cgroup_prefix}" in folder:
                os.rmdir(folder)
        return True

    def enter(self, command, timeout=3 * 3600):
        """Run a command inside the lab and return its exit code."""
        if not self.pid("keeper"):
            raise LabError(f"No lab is running in {self.directory}. Start one with `tests/lab/lab up`.")
        environment = {
            **os.environ,
            "LAB_DIR": str(self.directory),
            "LAB_INSIDE": "1",
            # Labs share addresses, so they must not share SSH connections.
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(self.directory / "cp"),
            "MOLECULE_EPHEMERAL_DIRECTORY": str(self.directory / "molecule"),
        }
        target = ["--target", str(self.child_of("keeper")), "--net", "--mount", "--uts", "--pid"]
        nsenter = ["nsenter", *target, f"--wdns={Path.cwd()}"]
        return subprocess.run([*nsenter, *command], env=environment, timeout=timeout, check=False).returncode

    # Named background processes.

    def log(self, name):
        return self.directory / "logs" / f"{name}.log"

    def _pid_file(self, name):
        return self.directory / "pids" / name

    def spawn(self, name, command, env=None):
        for path in (self.log(name), self._pid_file(name)):
            path.parent.mkdir(exist_ok=True)
        with self.log(name).open("ab") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                env={**os.environ, **(env or {})},
                cwd=ROOT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._pid_file(name).write_text(f"{process.pid} {_start_time(process.pid)}")

    def pid(self, name):
        """The id of a spawned process while it runs, else None."""
        if not self._pid_file(name).exists():
            return None
        pid, started = self._pid_file(name).read_text().split()
        return int(pid) if _start_time(pid) == started else None

    def child_of(self, name):
        """The first process inside the namespaces of a spawned `unshare --fork`."""
        pid = self.pid(name)
        children = Path(f"/proc/{pid}/task/{pid}/children")
        return int(eventually(lambda: children.read_text().split(), f"{name} to fork", 10)[0])

    def stop(self, name):
        pid = self.pid(name)
        if pid:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            threads = Path(f"/proc/{pid}/task")  # its ports stay taken until the last one has gone
            eventually(lambda: not self.pid(name) and len(glob.glob(f"{threads}/*")) <= 1, f"{name} to end")

    def wait(self, name, probe, seconds=90):
        """Wait until probe() is true; fail at once, with its log, if the process ends first."""

        def alive_and_ready():
            if not self.pid(name):
                raise LabError(f"{name} ended")
            return probe()

        try:
            return eventually(alive_and_ready, name, seconds)
        except LabError as error:
            raise LabError(f"{error}. Its log ends:\n{self.log(name).read_text(errors='replace')[-3000:]}") from None
