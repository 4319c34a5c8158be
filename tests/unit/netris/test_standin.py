"""The modules' tests prove nothing about a trap that the stand-in does not spring."""

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.client import NetrisRefused
from tests.lab.netris import Controller, client

VF = "pf0vf0-dpu1@gpu01"


@pytest.fixture
def controller():
    controller = Controller()
    controller.add_server("gpu01", dpus=1, tags=["iface.eth3=storage"])
    controller.add_switch("leaf01")
    controller.add_link("eth1@gpu01", "swp1@leaf01")
    controller.add_vnet("blue", vlan=100, ports=[VF], labels=["storage"])
    return controller


def put_server(controller, body):
    client(controller).write("PUT", f"/api/v2/hw/server/{body['id']}", body)


def put_vnet(controller, body):
    client(controller).write("PUT", f"/api/v2/vnet/{body['id']}", body)


def test_list_rows_written_back_lose_what_they_lack(controller):
    put_server(controller, {**client(controller).rows("/api/v2/hw", type="server")[0], "dpus": None})
    server = controller.server("gpu01")
    assert (server["customData"], server["uuid"], server["links"], server["dpus"]) == ("", "", [], None)
    assert list(controller.members("blue")) == ["eth3@gpu01"]
    put_vnet(controller, client(controller).rows("/api/v2/vnet")[0])
    assert controller.members("blue") == {}


def test_the_shape_that_was_read_cannot_be_written(controller):
    with pytest.raises(NetrisRefused, match="srvPort must be a string"):
        put_server(controller, controller.server("gpu01"))
    with pytest.raises(NetrisRefused, match="state must be the string"):
        put_vnet(controller, controller.vnet("blue"))


def test_a_saved_vf_count_is_fixed(controller):
    server = controller.server("gpu01")
    for entry in server["dpus"][0]["portmap"]:
        entry["srvPort"] = entry["srvPort"]["port"]
    put_server(controller, server)
    server["dpus"][0]["vfCount"] += 2
    with pytest.raises(NetrisRefused, match="cannot be changed"):
        put_server(controller, server)


def test_a_vf_needs_an_agent_and_is_untagged_once(controller):
    red = controller.add_vnet("red", vlan=200)
    with pytest.raises(NetrisRefused, match="already untagged in blue"):
        put_vnet(controller, {**red, "ports": [{"name": VF}]})
    controller.set_heartbeat("dpu1@gpu01", None)
    with pytest.raises(NetrisRefused, match="not available"):
        put_vnet(controller, {**red, "ports": [{"name": "pf0vf1-dpu1@gpu01"}]})
    assert controller.members("red") == {}


def test_a_health_list_is_cut_at_50_rows_unless_asked(controller):
    for number in range(25):
        controller.add_server(f"more{number}", dpus=2)
    path = "/api/v2/dashboard/hardware-health"
    assert (len(client(controller).get(path)), len(client(controller).rows(path))) == (50, 52)
