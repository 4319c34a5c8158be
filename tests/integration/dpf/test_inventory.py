"""The dpus inventory plugin on the real API server."""

import json
import shutil

import pytest
from ansible import constants

from tests.integration.dpf.inventories import failure, load, source
from tests.lab.cluster import crds
from tests.lab.cluster.api import SERVER, audit_mark, ca_file, kubeconfig, requests_of, token
from tests.lab.core import CONTROLLER_ADDRESS
from tests.playbooks import play


@pytest.fixture(autouse=True)
def failures_are_errors(monkeypatch):
    monkeypatch.setattr(constants, "INVENTORY_ANY_UNPARSED_IS_FAILED", True)


def test_groups_and_variables_on_the_installed_dpf(dpf, tmp_path, monkeypatch):
    dpf.seed(dpus=3, dpus_per_host=2)
    first, second, third = dpf.dpu_names()
    dpf.api.patch(dpf.path("DPU", third) + "/status", {"status": {"phase": "OS Installing", "addresses": None}})
    has_addresses = "addresses" in crds.installed_schema(dpf.api, "DPU")["properties"]["status"]["properties"]
    if has_addresses:  # the oldest DPF has neither these nor DPUNodes
        dpf.set_node("worker1", "gpu-1")
    shutil.copy(kubeconfig(dpf.lab), tmp_path / "beside")
    monkeypatch.setenv("KUBECONFIG", str(kubeconfig(dpf.lab, "nobody")))

    inventory = load(
        tmp_path,
        kubeconfig="beside",
        strict=True,
        compose={"place": "dpu_host ~ '/' ~ inventory_hostname"},
        groups={"in_trouble": "not dpu_ready"},
        keyed_groups=[{"key": "dpu_bfb", "prefix": "bfb"}],
    )
    assert inventory.get_groups_dict() == {
        "ungrouped": [],
        **{name: [first, second, third] for name in ("all", "dpus", "dpu_cluster_dpu_cplane_tenant1", "bfb_bf_bundle")},
        **{name: [first, second] for name in ("dpu_phase_ready", "dpu_host_worker1")},
        **{name: [third] for name in ("dpu_phase_os_installing", "dpu_host_worker2", "in_trouble")},
    }
    variables = inventory.get_host(second).vars
    address, node = (dpf.dpus()[1]["address"], "gpu-1") if has_addresses else (None, "worker1")
    assert (variables.get("ansible_host"), variables["dpu_address"]) == (address, address)
    assert (variables["dpu_host_node"], variables["place"]) == (node, f"worker1/{second}")
    assert variables["dpu_ready"] is True and variables["dpu_pci_address"] is None
    assert variables["dpu_labels"] == dpf.get("DPU", second)["metadata"]["labels"]
    assert "ansible_host" not in inventory.get_host(third).vars


def test_the_cache_is_per_cluster_and_its_text_is_never_templated(dpf, tmp_path, monkeypatch):
    dpf.seed(dpus=0)
    dpf.add_dpu("odd", bfb="{{ 6 * 7 }}")
    for name, value in (("HOST", SERVER), ("API_KEY", token("admin")), ("SSL_CA_CERT", ca_file(dpf.lab))):
        monkeypatch.setenv(f"K8S_AUTH_{name}", str(value))
    monkeypatch.setenv("KUBECONFIG", str(kubeconfig(dpf.lab, "nobody")))
    cache = {"cache": True, "cache_plugin": "ansible.builtin.jsonfile", "cache_connection": str(tmp_path / "cache")}
    settings = {**cache, "compose": {"copy": "dpu_bfb"}}
    assert list(load(tmp_path, **settings).hosts) == ["odd"]
    (stored,) = (tmp_path / "cache").iterdir()
    assert token("admin") not in stored.read_text()

    dpf.add_dpu("later")
    mark = audit_mark(dpf.lab)
    task = {"ansible.builtin.debug": {"msg": "{{ ansible_play_hosts | join }} has {{ dpu_bfb }} and {{ copy }}"}}
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "dpus", "gather_facts": False, "tasks": [task]}]))
    done = play(tmp_path / "play.yml", inventory=source(tmp_path, **settings))
    assert "odd has {{ 6 * 7 }} and {{ 6 * 7 }}" in done.output and "WARNING" not in done.output
    assert requests_of(dpf.lab, since=mark) == []

    inventory = load(tmp_path, **settings)
    inventory.refresh_inventory()
    assert list(inventory.hosts) == list(load(tmp_path, **settings).hosts) == ["later", "odd"]
    monkeypatch.setenv("K8S_AUTH_HOST", SERVER.replace(CONTROLLER_ADDRESS, "controller"))
    load(tmp_path, **settings)
    assert len(list((tmp_path / "cache").iterdir())) == 2


def test_a_failure_leaves_a_mark_and_no_hosts(dpf, tmp_path, warned):
    dpf.seed(dpus=2)
    for settings, words in (
        ({"kubeconfig": str(kubeconfig(dpf.lab, "nobody"))}, "allows list on dpus"),
        ({"kubeconfg": "typo"}, "has no option kubeconfg"),
        ({"timeout": 0}, "timeout is 0"),
        ({"strict": True, "compose": {"x": "{'worker1': 1}[dpu_host] + 1"}}, "Could not set x for host worker2"),
    ):
        assert words in failure(tmp_path, **settings)

    assert load(tmp_path, namespace="default").get_groups_dict()["dpus"] == []
    assert "no DPUs in namespace default" in warned()
