"""Makes a host look like a BlueField's Arm side. Its programs stay this machine's, as do those of "arm64" images."""

from pathlib import Path

from tests.lab.hosts import ssh
from tests.lab.hosts.engines import SOCKET

RELEASE = "/etc/mlnx-release"
FILES = {
    RELEASE: "bf-bundle-synthetic\n",
    "/etc/kubelet.d/doca_telemetry_standalone.yaml": "# synthetic\n",
    "/opt/mellanox/doca/services/telemetry/config/dts_config.ini": "# synthetic\n",
}
REAL_SOCKET = "/run/real-engine.sock"


def install(host, jump_address):
    for path, text in FILES.items():
        host.path(path).parent.mkdir(parents=True, exist_ok=True)
        host.path(path).write_text(text)
    ssh.authorize(host, only_from=jump_address)
    disguise_engine(host)


def remove(host):
    if host.path(RELEASE).exists():
        reveal_engine(host)
        ssh.authorize(host)
        host.run(["rm", "-rf", "--", *FILES, "/opt/mellanox/doca"])


def disguise_engine(host):
    """On a DPU, put the relay at the running engine's socket. A socket keeps working when it is renamed."""
    if host.path(RELEASE).exists() and not host.lab.pid(_relay(host)):
        host.path(SOCKET).rename(host.path(REAL_SOCKET))
        script = Path(__file__).with_name("arm64_relay.py")
        host.spawn(_relay(host), ["/usr/bin/python3", "-I", script, SOCKET, REAL_SOCKET])
        host.lab.wait(_relay(host), host.path(SOCKET).exists)


def reveal_engine(host):
    host.lab.stop(_relay(host))
    if host.path(REAL_SOCKET).exists():
        host.path(REAL_SOCKET).replace(host.path(SOCKET))


def _relay(host):
    return f"{host.name}-arm64-relay"
