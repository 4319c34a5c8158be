"""The lab's hosts run the stand-in images the way the vendor's guides run the real ones."""

import subprocess

import pytest
import requests

from tests.lab.core import Lab, eventually
from tests.lab.hosts import Host, ssh, ti_archive, utm_archive
from tests.lab.hosts.host import DATA_ROOT

TI_IMAGE, UTM_IMAGE = "mellanox/ufm-telemetry:1.0", "mellanox/ufm-plugin-utm:1.0"
TI, UTM = "http://gpu01:9100", "http://gpu01:8888"
MANAGED = "plugin_env_UFM_TELEMETRY_MANAGED_MODE=1;plugin_env_CLX_EXPORT_API_SHOW_STATISTICS=1"
FLAGS = ["--net=host", "--security-opt=seccomp=unconfined", "--cap-add=SYS_ADMIN", "--device=/dev/infiniband/"]
TI_FLAGS = [*FLAGS, "--uts=host", "--ipc=host", "--ulimit=stack=67108864"]


@pytest.fixture
def host():
    host = Host(Lab.current(), "gpu01")
    host.reset()
    yield host
    host.reset()


def get(url, /, **params):
    with requests.Session() as session:
        session.trust_env = False
        reply = session.get(url, params=params, timeout=5)
    reply.raise_for_status()
    return reply


def volumes(host, owner, *names):
    for name in names:
        host.path(f"{DATA_ROOT}/{owner}/{name}").mkdir(parents=True)
    return [f"--volume={DATA_ROOT}/{owner}/{name}:/{name}" for name in names]


def states():
    groups = get(f"{UTM}/status").json()["telemetry"]["groups"]
    return [(group["name"], row["status"]) for group in groups for row in group["servers"]]


def bytes_sent():
    lines = get(f"{TI}/metrics").text.splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("PortXmitDataExtended{"))


def test_a_host_runs_both_images_and_survives_a_power_cycle(host):
    for archive in (ti_archive(), utm_archive()):
        host.docker("load", "--input", archive)
    ti, utm = volumes(host, "ti", "config", "data"), volumes(host, "utm", "config", "data", "log")
    settings = f"hca=mlx5_0;plugin_env_PROMETHEUS_ENDPOINT=http://0.0.0.0:9100;{MANAGED}"
    host.docker("run", "--rm", "--net=none", *ti, TI_IMAGE, "/get_collectx_configs.sh", settings)
    host.docker("run", "--rm", "--net=none", *utm, UTM_IMAGE, "/init.sh")
    host.docker("run", "--detach", "--restart=always", "--name=ti", *TI_FLAGS, *ti, TI_IMAGE)
    host.docker("run", "--detach", "--restart=always", "--name=utm", *FLAGS, *utm, UTM_IMAGE)

    eventually(lambda: get(f"{UTM}/help"), "UTM", 20)
    get(f"{UTM}/add_server", url=TI, group="rack1")
    eventually(lambda: states() == [("rack1", "Running")], "the TI to run", 20)
    get(f"{UTM}/pause_server", url=TI)
    eventually(lambda: states() == [("rack1", "Paused")], "the TI to pause", 20)
    before = bytes_sent()
    assert before > 0

    host.power_off()
    host.power_on()

    eventually(lambda: bytes_sent() > before, "new samples", 20)
    eventually(lambda: get(f"{UTM}/help"), "UTM", 20)
    assert states() == []
    assert [call["call"] for call in host.utm_calls()] == ["add_server", "pause_server"]
    login = ["ssh", "-F", ssh.config_file(host.lab), host.name, f"cat {DATA_ROOT}/ti/data/starts.log"]
    assert len(subprocess.check_output(login, timeout=20).splitlines()) == 2
