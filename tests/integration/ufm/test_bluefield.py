"""An x86 host and a DPU look-alike behind it, in one run."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.lab.hosts import ULIMITS, Host, connection_vars, ssh, ti_archive
from tests.playbooks import play


@pytest.fixture
def dpu(lab):
    dpu = Host(lab, "gpu02")
    dpu.reset()
    dpu.become_dpu(jump="gpu01")
    yield dpu
    dpu.reset()


def test_each_host_gets_only_its_own_archive(lab, host, dpu, tmp_path):
    direct = ["ssh", "-F", ssh.config_file(lab), dpu.name, "true"]
    assert b"Permission denied" in subprocess.run(direct, capture_output=True, timeout=30, check=False).stderr

    x86, arm = ti_archive(), ti_archive(architecture="arm64")
    variables = {**connection_vars(lab), "x86_archive": x86, "arm_archive": arm, "ulimits": ULIMITS}
    members = {host.name: {"dpu": False}, dpu.name: {"dpu": True, **connection_vars(lab, jump=host.name)}}
    inventory = tmp_path / "inventory.json"
    inventory.write_text(json.dumps({"all": {"hosts": members, "vars": variables}}, default=str))

    with host.small_disk("/root/small"):
        output = play(Path(__file__).with_name("bluefield.yml"), "-vvv", inventory=inventory).output

    refusal = output.split("TASK [")[1]
    assert re.findall(r"^changed: \[(\w+)", refusal, re.M) == ["gpu01"]
    assert "is for amd64, and the host is arm64" in refusal
    assert "Port 9100 is kept" in refusal
    assert sorted(re.findall(r"<(\w+)> PUT (\S+)", output)) == [("gpu01", str(x86)), ("gpu02", str(arm))]
    for target, architecture in ((host, "amd64"), (dpu, "arm64")):
        container = target.containers()["aifabric-ti-8123"]
        assert container["State"]["Running"]
        assert json.loads(target.docker("image", "inspect", container["Image"]))[0]["Architecture"] == architecture
