"""The action plugin, over SSH, with the distribution's Docker SDK on the hosts."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.lab.core import Lab
from tests.lab.hosts import ULIMITS, Host, connection_vars, ti_archive
from tests.playbooks import play

SECRET = "0x5ec2e7"


@pytest.fixture
def hosts():
    hosts = [Host(Lab.current(), name) for name in ("gpu01", "gpu02")]
    for host in hosts:
        host.reset("/root/.ansible/tmp")
    yield hosts
    for host in hosts:
        host.reset()


def test_an_archive_goes_only_where_it_is_missing(hosts, tmp_path):
    hosts[1].load(ti_archive())
    archive = shutil.copy(ti_archive(), tmp_path / "ti.tgz")
    assert not hosts[0].path(archive).exists()
    settings = {"m_key": SECRET, "plugin_env_CLX_EXPORT_API_DT_RECEIVER_HCA": "mlx5_0"}
    variables = {**connection_vars(hosts[0].lab), "archive": str(archive), "ulimits": ULIMITS, "settings": settings}
    members = {"gpu01": {"other": "gpu02"}, "gpu02": {"other": "gpu01"}}
    inventory = tmp_path / "inventory.json"
    inventory.write_text(json.dumps({"all": {"hosts": members, "vars": variables}}))

    output = play(Path(__file__).with_name("image_action.yml"), "-vvv", "--diff", inventory=inventory).output

    forecast, deploy, repeat, _ = output.split("TASK [")[1:]
    assert [task.count("Using module file") for task in (forecast, deploy, repeat)] == [2, 3, 2]
    assert [len(re.findall(r"^changed: ", task, re.M)) for task in (forecast, deploy, repeat)] == [2, 2, 0]
    assert re.findall(r"<(\w+)> PUT ", output) == ["gpu01"]
    assert SECRET not in output
    assert 'DT_RECEIVER_HCA": "mlx5_0"' in forecast
    for host in hosts:
        assert list(host.containers()) == ["aifabric-ti-8123"]
        assert not list(host.path("/root/.ansible/tmp").glob("*"))
