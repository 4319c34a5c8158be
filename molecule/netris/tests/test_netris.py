"""The tests are the steps of one story, so their order matters."""

import json

import pytest
import yaml

from tests.lab import inventory
from tests.lab import netris as standin
from tests.lab.cluster import Dpf
from tests.lab.core import ROOT, eventually
from tests.lab.monitoring import Monitoring
from tests.playbooks import play

PORT_MAP_TYPES = {
    "port1": standin.UPLINK_TYPE,
    "port2": standin.UPLINK_TYPE,
    "mgmt_port": standin.MGMT_TYPE,
    "mgmt_port_number": standin.MGMT_NUMBER,
}
# Rates are sampled at the evaluation interval, so they are true only if it is no shorter than the 2 s between scrapes.
FAST = {"monitoring_thresholds": {"evaluation_interval": "2s", "rate_window": "10s"}, "monitoring_exporters": []}
# The stand-in for DTS transmits 1 MB/s on pf0vf0, 2 on pf0vf1 and 4 on pf0vf2, and receives a quarter of that.
VF0, VF1, VF2 = "pf0vf0-dpu1@gpu01", "pf0vf1-dpu1@gpu01", "pf0vf2-dpu1@gpu02"
BEFORE = [{"name": "blue", "ports": [VF0, VF2]}, {"name": "red", "ports": [VF1]}]
AFTER = [{"name": "blue", "ports": [VF0]}, {"name": "red", "ports": [VF1, VF2]}]


@pytest.fixture(scope="module")
def netris(lab):
    """No DPUs yet, and a V-Net that already has a switch port."""
    with standin.running(lab) as netris:
        controller = netris.controller
        controller.agents_report = True
        controller.add_server("gpu01")
        controller.add_server("gpu02")
        controller.add_switch("leaf01")
        controller.add_vnet("blue", tenant="Blue", vlan=100, ports=["swp1@leaf01"])
        controller.add_vnet("red", tenant="Red", vlan=200)
        yield netris


@pytest.fixture(scope="module")
def servers(lab):
    """DPF knows the first DPU's serial number, and only the address of the second."""
    dpf = Dpf(lab)
    first, second, _ = dpf.dpus()
    serials = dpf.get("DPU", first["name"])["spec"]["serialNumber"], "MT2400X00002"
    wiring = {"vf_count": 8, "port1": "eth9", "port2": "eth10", "mgmt_port": "eth11"}
    return [
        {"name": name, "dpus": [{**wiring, "serial_number": serial, "management_address": dpu["address"]}]}
        for name, serial, dpu in zip(("gpu01", "gpu02"), serials, (first, second), strict=True)
    ]


@pytest.fixture
def run(lab, netris, servers, tmp_path):
    """Every run is as verbose as can be, and must show no secret. `sliced` hides the other placeholders."""
    netris.requests.clear()

    def run(playbook, *arguments, sliced=False, succeed=True, **changes):
        variables = {
            **netris.login,
            "servers": servers,
            "vnets": BEFORE,
            "port_map_types": PORT_MAP_TYPES,
            **changes,
        }
        host = {"ansible_connection": "local", **{f"netris_dpu_{name}": value for name, value in variables.items()}}
        folder = tmp_path / ("slice" if sliced else "whole")
        if sliced:
            shared = {**inventory.cluster_variables(lab), "monitoring_cluster": "monitoring"}
            inventory.write(lab, folder, fabric=False, cluster=False, **shared, **FAST)
        else:
            inventory.write(lab, folder, fabric=False, **FAST)
        (folder / "controller.yml").write_text(json.dumps({"netris_controllers": {"hosts": {"netris": host}}}))
        result = play(playbook, "-vvv", "--diff", *arguments, inventory=folder, succeed=succeed)
        assert standin.PASSWORD not in result.output
        assert netris.controller.logins
        assert not [cookie for cookie in netris.controller.logins if cookie.rpartition("=")[2] in result.output]
        return result

    return run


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


def test_check_mode_plans_dpus_and_vfs_that_do_not_exist_yet(run, netris):
    result = run("netris_dpus", "--check")
    assert result.changes() == {("netris_dpu", "netris")}
    assert "MT2400X00002" in "".join(line for line in result.output.splitlines() if line.startswith("+"))
    assert f"+blue: {VF2}" in result.output
    assert "No heartbeat yet: dpu1@gpu01, dpu1@gpu02" in result.output
    assert "DPF installs the agent" in result.output
    assert netris.writes() == []


def test_a_controller_that_knows_no_dpus_is_refused(run, netris, monkeypatch):
    old = 200, {"isSuccess": True, "data": {"buildVersion": "4.6.9"}}
    monkeypatch.setattr(netris.controller, "intercept", lambda call: old if "permissions" in call.path else None)
    assert "DPUs need 4.7" in run("netris_dpus", succeed=False).failures()
    assert netris.writes() == []


def test_faults_in_the_vnets_are_refused_before_a_dpu_is_registered(run, netris):
    vnets = [{"name": "bleu", "ports": [VF0]}, {"name": "red", "ports": ["pf0vf4-dpu1@gpu01"]}]
    message = run("netris_dpus", vnets=json.dumps(vnets), succeed=False).failures()
    assert "Near matches: blue" in message
    assert "pf0vf4-dpu1@gpu01" in message
    assert netris.writes() == []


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
    hosts = {}
    for path in (ROOT / "inventory").glob("*/site.yml"):
        groups = yaml.safe_load(path.read_text())
        if group := groups.get("all", {}).get("children", groups).get("netris_controllers"):
            hosts[path.parent.name] = group["hosts"]["netris"]
    (tmp_path / "examples.yml").write_text(json.dumps({"netris_controllers": {"hosts": hosts}}))
    blank = {"netris_dpu_url": " ", "netris_dpu_username": None, "netris_dpu_password": " ", "netris_dpu_ca_cert": " "}
    blank |= {"monitoring_cluster": " ", "netris_dpu_port_map_types": PORT_MAP_TYPES}
    result = play(
        "netris_dpus", "--check", inventory=tmp_path / "examples.yml", variables=blank, env=netris.environment
    )
    assert result.hosts("changed") == {"everything", "netris-single-tenant", "netris-multi-tenant", "netris-mixed"}
