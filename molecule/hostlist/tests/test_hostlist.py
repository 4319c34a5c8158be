import json
import shutil

import pytest

from tests.lab import observe
from tests.lab.core import ROOT
from tests.lab.hosts import Host, all_hosts
from tests.lab.inventory import UTM_URL, host_variables, write
from tests.playbooks import Run, play
from tests.servers import closed_port

BAD = "gpu01:8123:mlx5_0\ngpu02:8123\ngpu03:70000:mlx5_0\n"


@pytest.fixture
def variables(lab):
    for host in all_hosts(lab):
        host.reset()
    return host_variables(lab)


def test_a_bad_hostlist_touches_no_host(lab, variables, tmp_path):
    from_text = play("site", variables={**variables, "telemetry_hostlist_text": BAD}, succeed=False)
    # The other source of this inventory is fine, so Ansible alone would go on and run UTM.
    from_inventory = play("site", inventory=write(lab, tmp_path, cluster=False, hostlist=BAD), succeed=False)
    for run in (from_text, from_inventory):
        assert "line 2:" in run.output
        assert "line 3:" in run.output
        assert "PLAY [Deploy" not in run.output
    assert observe.containers(lab) == {}


def test_no_inventory_and_no_hostlist_is_not_ok():
    assert "telemetry_hostlist_file" in play("site", succeed=False).failures()


def test_from_a_file_to_samples_and_back(lab, variables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hosts.txt").write_bytes("Café hosts\r\nHost\tPort\tHCA\r\ngpu[01-02]\t8123\tauto\r\n".encode("utf-16"))
    shutil.copy(variables["ufm_telemetry_image"], "ti.tar.gz")
    variables |= {"telemetry_hostlist_file": "hosts.txt", "ufm_telemetry_image": "ti.tar.gz", "utm_host": "GPU01"}

    run = play("site", variables=variables)
    assert "Skipping DTS, the monitoring stack" in run.output
    assert "Serving samples: gpu01:8123, gpu02:8123." in run.output
    assert observe.members() == {"gpu01:8123": "Running", "gpu02:8123": "Running"}

    Host(lab, "gpu02").docker("stop", "aifabric-ti-8123")
    assert play("verify", variables=variables, succeed=False).hosts("failed") == {"gpu02"}

    play("remove", variables={**variables, "telemetry_purge_data": "true"})
    assert observe.containers(lab) == {}
    assert not Host(lab, "gpu02").path("/var/lib/managed_telemetry/ti/8123").exists()


def test_localhost_is_the_controller(lab, variables):
    controller = Host(lab, "gpu01")
    wanted = {name: value for name, value in variables.items() if not name.startswith("ansible_")}
    wanted["telemetry_hostlist_text"] = "localhost:8123:mlx5_0\nlocalhost:8124:mlx5_0"
    command = ["ansible-playbook", "aifabric.telemetry.managed_telemetry", "-e", json.dumps(wanted)]
    done = controller.run([ROOT / "tests/setup/with-tools", *command], check=False, timeout=300)
    assert Run(done.returncode, done.stdout).hosts("changed") == {"localhost"}, done.stdout + done.stderr
    assert done.returncode == 0, done.stdout
    assert observe.members() == {"localhost:8123": "Running", "localhost:8124": "Running"}


def test_an_unreachable_utm_is_explained_and_keeps_the_tis(lab, variables):
    url = UTM_URL.replace("8888", str(closed_port()))
    variables |= {"telemetry_hostlist_text": "gpu[02-03]:8123:mlx5_0", "utm_image": ""}
    variables |= {"utm_mode": "external", "utm_url": url, "utm_wait_timeout": 0}
    for playbook in ("managed_telemetry", "remove"):
        assert f"UTM at {url} cannot be reached" in play(playbook, variables=variables, succeed=False).failures()
        assert sorted(observe.containers(lab)) == ["gpu02/aifabric-ti-8123", "gpu03/aifabric-ti-8123"]
