"""The tests are the steps of one story, so their order matters."""

import json

import pytest
import yaml

from tests.lab.core import ROOT, eventually
from tests.lab.monitoring import Monitoring
from tests.lab.netris_story import AFTER, PORT_MAP_TYPES, VF0, VF1, VF2
from tests.playbooks import play


def await_throughput(lab, **megabytes):
    """What each tenant transmits. It receives a quarter of that."""
    wanted = {(tenant, "transmit"): rate * 1e6 for tenant, rate in megabytes.items()}
    wanted |= {(tenant, "receive"): rate * 1e6 / 4 for tenant, rate in megabytes.items()}

    def agrees():
        answer = Monitoring(lab).query("tenant:aifabric_bytes:rate")
        seen = {(each["metric"]["tenant"], each["metric"]["direction"]): float(each["value"][1]) for each in answer}
        print(seen)
        return seen == pytest.approx(wanted, rel=0.08)

    eventually(agrees, f"the throughput {wanted}", interval=1)


def test_site_registers_attaches_and_shows_traffic_by_tenant(run, netris, lab):
    result = run("site")
    assert set(netris.controller.members("blue")) == {VF0, VF2, "swp1@leaf01"}
    assert set(netris.controller.members("red")) == {VF1}
    assert len(netris.writes()) == 4  # two servers and two V-Nets
    assert "DPUs that Netris finds healthy: 2." in result.output
    await_throughput(lab, Blue=1 + 4, Red=2)


def test_a_second_run_changes_nothing(run, netris):
    assert run("netris_dpus").hosts("changed") == set()
    assert netris.writes() == []


def test_a_moved_vf_counts_for_its_new_tenant_from_a_slice_without_the_stack(run, netris, lab):
    run("netris_dpus", sliced=True, vnets=AFTER, move=True)
    assert set(netris.controller.members("blue")) == {VF0, "swp1@leaf01"}
    assert set(netris.controller.members("red")) == {VF1, VF2}
    await_throughput(lab, Blue=1, Red=2 + 4)


def test_a_vf_that_the_run_would_destroy_cannot_be_attached(run, netris):
    gone = [{"name": "gpu02", "dpus": [{"state": "absent"}]}]
    vnets = [{"name": "red", "ports": [VF1, {"interfaces": ["pf0vf2-dpu1"], "servers": "gpu01, gpu02"}]}]
    message = run("netris_dpus", servers=gone, vnets=vnets, allow_vf_loss=True, succeed=False).failures()
    assert f"lists {VF2}, which netris_dpu_servers would destroy" in message
    assert netris.writes() == []


def test_verify_names_each_dpu_that_is_not_ok(run, netris, servers):
    netris.controller.set_checks("dpu1@gpu02", ["ok", "critical"])
    described = [{"name": "gpu01", "dpus": [{}, {}]}, servers[1]]
    message = run("verify", sliced=True, servers=described, succeed=False).failures()
    assert "dpu1@gpu02 is critical" in message
    assert "dpu2@gpu01 is not registered" in message
    assert "dpu1@gpu01" not in message


def test_remove_never_calls_netris(run, netris):
    run("remove", "-e", "telemetry_remove=ufm_telemetry,utm,dts,monitoring", sliced=True)
    assert netris.requests == []


def test_the_examples_fit_a_controller_with_the_login_in_the_environment(netris, tmp_path):
    """One run, with each example as a controller of its own."""
    fresh = netris.reset().controller
    for name in ("gpu01", "gpu02"):
        fresh.add_server(name)
    fresh.add_switch("leaf01")
    for vlan, name in enumerate(("blue", "red", "north-south"), 100):
        fresh.add_vnet(name, vlan=vlan)
    blank = {"netris_dpu_url": " ", "netris_dpu_username": None, "netris_dpu_password": " ", "netris_dpu_ca_cert": " "}
    blank |= {"monitoring_cluster": " ", "netris_dpu_port_map_types": PORT_MAP_TYPES}
    hosts = {}
    for path in (ROOT / "inventory").glob("*/site.yml"):
        groups = yaml.safe_load(path.read_text())
        if group := groups.get("all", {}).get("children", groups).get("netris_controllers"):
            hosts[path.parent.name] = group["hosts"]["netris"] | blank
    (tmp_path / "examples.yml").write_text(json.dumps({"netris_controllers": {"hosts": hosts}}))
    result = play("netris_dpus", "--check", inventory=tmp_path / "examples.yml", env=netris.environment)
    assert result.hosts("changed") == {"everything", "netris-single-tenant", "netris-multi-tenant", "netris-mixed"}
