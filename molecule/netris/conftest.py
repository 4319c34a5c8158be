import json

import pytest

from tests.lab import inventory
from tests.lab import netris as standin
from tests.lab.cluster import Dpf
from tests.lab.netris_story import BEFORE, FAST, PORT_MAP_TYPES
from tests.playbooks import play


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
