"""The synthetic cluster that every exporter describes, so that their numbers agree.

Each node has four GPUs and a dual-port adapter. A pod of the job holds two GPUs and a VF of the first port. The second
port carries the host's own traffic, and has an unused VF. On the last node a notebook holds a GPU and does nothing.
"""

from dataclasses import dataclass

from tests.lab.core import LabError

NAMESPACE, OWNER_KIND, OWNER_NAME = "training", "PyTorchJob", "llm"
LINK_BYTES = 50_000_000_000  # 400 Gb/s
PACKET_BYTES = 4096
DEGRADED_SHARE = 0.25


@dataclass(frozen=True)
class Function:
    """A PF, or a VF of `parent`. `load` is its own traffic in each direction, in bytes a second."""

    device: str
    netdev: str
    load: int
    parent: "Function | None" = None

    @property
    def index(self):
        return int(self.device.removeprefix("mlx5_"))


JOB_PORT = Function("mlx5_0", "ens1f0np0", 1_000_000)
HOST_PORT = Function("mlx5_1", "ens1f1np1", 1_250_000_000)
JOB_VF = Function("mlx5_2", "net1", 25_000_000_000, JOB_PORT)
SPARE_VF = Function("mlx5_3", "ens1f1v0", 0, HOST_PORT)
PORTS = (JOB_PORT, HOST_PORT)
FUNCTIONS = (*PORTS, JOB_VF, SPARE_VF)


@dataclass(frozen=True)
class Node:
    number: int

    @property
    def name(self):
        return f"worker{self.number}"

    @property
    def pod(self):
        return f"{OWNER_NAME}-worker-{self.number - 1}"

    def guid(self, function):
        return 0x0200_5E00_0000_0000 + (self.number << 8) + function.index


NODES = tuple(Node(number) for number in range(1, 9))


def node_of(pod):
    for node in NODES:
        if node.pod == pod:
            return node
    raise LabError(f"The job has no pod {pod!r}. Use one of: {', '.join(node.pod for node in NODES)}.")


@dataclass(frozen=True)
class Moment:
    """A node at one time: its uptime, how much of it the job's port has been degraded, and whether it is now."""

    node: Node
    seconds: float
    degraded_seconds: float = 0
    degraded: bool = False

    def count(self, function, healthy, degraded=None):
        """A counter that grows by `healthy` a second, or by `degraded` while the function's port is degraded."""
        affected = degraded is not None and JOB_PORT in (function, function.parent)
        bad = self.degraded_seconds if affected else 0
        return int(healthy * (self.seconds - bad) + (degraded or 0) * bad)

    def own_bytes(self, function):
        load = function.load * (1 - self.node.number / 500)  # no two nodes are quite alike
        return self.count(function, load, load * DEGRADED_SHARE)

    def port_bytes(self, port):
        """What the wire carries: the traffic of the PF and of its VFs."""
        return sum(self.own_bytes(function) for function in FUNCTIONS if port in (function, function.parent))
