import json
from unittest import mock

import pytest

from tests.lab.netris import MGMT_NUMBER, MGMT_TYPE, PASSWORD, UPLINK_TYPE
from tests.modules import fail, run

MODULE = "netris_server_dpus"
TYPES = {"port1": UPLINK_TYPE, "port2": UPLINK_TYPE, "mgmt_port": MGMT_TYPE, "mgmt_port_number": MGMT_NUMBER}
NEW = {"serial_number": "MT01", "vf_count": 4, "port1": "eth9", "port2": "eth10", "mgmt_port": "eth11"}
REFUSAL = (400, {"isSuccess": False, "message": "No address is left"})


@pytest.fixture
def login(netris, tmp_path):
    return {**netris.login, "backup_dir": str(tmp_path / "backups")}


@pytest.fixture
def controller(netris):
    """gpu01 is cabled and has two DPUs in use, and gpu02 has none."""
    controller = netris.controller
    controller.add_server("gpu01", dpus=2, tags=["iface.eth3=storage"])
    controller.add_server("gpu02")
    controller.add_switch("leaf01")
    controller.add_link("eth1@gpu01", "swp1@leaf01")
    controller.add_vnet("blue", vlan=100, ports=["pf0vf0-dpu1@gpu01", "pf1vf1-dpu2@gpu01", "eth2@gpu01", "eth2@gpu02"])
    return controller


def methods(netris):
    return [request.method for request in netris.writes()]


def test_a_dpu_is_forecast_registered_and_then_left_alone(netris, controller, login):
    dpu = {**NEW, "management_address": "198.51.100.5", "loopback_address": "auto", "asn": 65001, "profile": "dpu"}
    forecast = run(MODULE, check=True, **login, server="gpu02", dpus=[dpu])
    assert forecast["changed"]
    assert forecast["diff"] == {"before": {}, "after": {"dpu1@gpu02": {**dpu, "asn": "65001"}}}
    assert methods(netris) == []

    result = run(MODULE, **login, server="gpu02", dpus=[dpu])
    vfs = [f"{vf}-dpu1@gpu02" for vf in ("pf0vf0", "pf0vf1", "pf1vf0", "pf1vf1")]
    assert result["planned_vfs"] == forecast["planned_vfs"] == vfs
    assert all(map(controller.hardware.port, vfs))
    (saved,) = controller.server("gpu02")["dpus"]
    assert [(entry["dpuPortNumber"], entry["type"], entry["srvPort"]["port"]) for entry in saved["portmap"]] == [
        (1, UPLINK_TYPE, "eth9"),
        (2, UPLINK_TYPE, "eth10"),
        (MGMT_NUMBER, MGMT_TYPE, "eth11"),
    ]
    assert result["servers"][0]["dpus"][0]["loopback_address"] == saved["mainAddress"] != "auto"
    assert PASSWORD not in json.dumps({**result, "invocation": None})

    again = run(MODULE, **login, server="gpu02", dpus=[{**dpu, "serial_number": " mt01 ", "profile": ""}])
    assert (again["changed"], again["planned_vfs"], methods(netris)) == (False, [], ["PUT"])


def test_the_first_dpu_needs_the_port_types(netris, login):
    netris.controller.add_server("gpu02")
    message = fail(MODULE, **login, server="gpu02", dpus=[NEW])["msg"]
    assert all(f"port_map_types.{option} " in message for option in TYPES)
    assert run(MODULE, **login, server="gpu02", dpus=[NEW], port_map_types=TYPES)["changed"]


def test_port_types_that_differ_are_not_chosen_between(controller, login):
    controller.hardware.named["gpu01"]["dpus"][0]["portmap"][0]["type"] = "other"
    assert f"differ (other, {UPLINK_TYPE})" in fail(MODULE, **login, server="gpu02", dpus=[NEW])["msg"]


@pytest.mark.parametrize(
    ("dpus", "message"),
    [
        ([{**NEW, "serial_number": "MT-GPU01-2"}], "dpu2@gpu01, dpu1@gpu02 would share the serial_number"),
        ([NEW, {"serial_number": "mt01", "vf_count": 1, "port1": "eth1"}], "dpu1@gpu02, dpu2@gpu02 would share"),
        ([NEW, {**NEW, "index": 1}], "dpu1@gpu02 is listed 2 times"),
        ([{**NEW, "index": 0}], "has the index 0"),
        ([{**NEW, "vf_count": 3}], "3 VFs cannot be split"),
        ([{**NEW, "vf_count": -2}], "vf_count is '-2'"),
        ([{**NEW, "port2": "eth9"}], "eth9@gpu02 would be mapped 2 times"),
        ([{**NEW, "port2": "eth17"}], "has 16 ports, so no eth17"),
        ([{**NEW, "port2": "ens1f0"}], "such as eth9"),
        ([{**NEW, "management_address": "192.0.2.1/24"}], "without a prefix length"),
        ([{**NEW, "asn": 2**32}], "from 1 to 4294967295"),
        ([{**NEW, "profile": "dpus"}], "no inventory profile dpus. Near matches: dpu."),
        ([{"serial_number": "MT01"}], "is new and lacks vf_count, port1"),
    ],
)
def test_bad_input_stops_the_good_servers_too(netris, controller, login, dpus, message):
    servers = [{"name": "gpu01", "dpus": [{"asn": 65001}]}, {"name": "gpu02", "dpus": dpus}]
    assert message in fail(MODULE, **login, servers=servers)["msg"]
    assert methods(netris) == []


def test_faults_come_together(controller, login):
    servers = [{"name": "gpu1", "dpus": []}, {"name": "gpu02", "dpus": [{"asn": "x"}]}, {"name": "gpu02", "dpus": []}]
    message = fail(MODULE, **login, servers=servers)["msg"]
    assert all(part in message for part in ("Near matches: gpu01", "asn is 'x'", "gpu02 is listed twice"))


def test_removal_shows_the_loss_and_needs_its_own_option(netris, controller, login):
    request = {**login, "server": "gpu01", "dpus": [{"index": 2, "state": "absent"}]}
    refused = fail(MODULE, check=True, **request, allow_server_recreation=True)
    assert "4 VFs (pf0vf0-dpu2@gpu01, " in refused["msg"]
    assert "memberships pf1vf1-dpu2@gpu01 in blue. Set allow_vf_loss" in refused["msg"]

    assert run(MODULE, **request, allow_vf_loss=True)["lost"] == refused["lost"]
    assert set(controller.members("blue")) == {"pf0vf0-dpu1@gpu01", "eth2@gpu01", "eth2@gpu02"}
    assert not run(MODULE, **request)["changed"]


@pytest.mark.parametrize(
    ("dpu", "message"),
    [({}, "cannot go while dpu2@gpu01 stays"), ({"serial_number": "mt-gpu01-2"}, "not mt-gpu01-2")],
)
def test_the_wrong_dpu_is_not_removed(controller, login, dpu, message):
    result = fail(MODULE, **login, server="gpu01", dpus=[{**dpu, "state": "absent"}], allow_vf_loss=True)
    assert message in result["msg"]


def test_a_card_leaves_one_server_before_it_joins_another(controller, login):
    servers = [
        {"name": "gpu02", "dpus": [{**NEW, "serial_number": "mt-gpu01-2"}]},
        {"name": "gpu01", "dpus": [{"index": 2, "state": "absent"}]},
    ]
    run(MODULE, **login, servers=servers, allow_vf_loss=True)
    assert controller.server("gpu02")["dpus"][0]["serialNumber"] == "mt-gpu01-2"

    swap = [{"name": f"gpu0{n}", "dpus": [{"serial_number": f"mt-gpu01-{3 - n}"}]} for n in (1, 2)]
    assert "Free it in one run" in fail(MODULE, **login, servers=swap)["msg"]


def test_a_failure_stops_the_fleet_and_says_how_far_it_got(netris, controller, login):
    controller.add_server("gpu03", dpus=1)
    controller.intercept = lambda request: REFUSAL if (request.body or {}).get("name") == "gpu02" else None
    dpus = {"gpu01": {"asn": 65001}, "gpu02": NEW, "gpu03": {"asn": 65003}}
    result = fail(MODULE, **login, servers=[{"name": name, "dpus": [dpu]} for name, dpu in dpus.items()])
    assert result["msg"].startswith("gpu02: ")
    assert result["msg"].endswith("Other servers: 1 changed, 1 not tried.")
    assert (result["changed"], [server["name"] for server in result["servers"]]) == (True, ["gpu01"])


def test_the_second_read_catches_a_write_that_went_wrong(controller, login):
    def lose_the_labels_and_ignore_the_rest(request):
        if request.method == "PUT":
            controller.hardware.named["gpu01"]["tags"] = []
            return 200, {"isSuccess": True}
        return None

    controller.intercept = lose_the_labels_and_ignore_the_rest
    result = fail(MODULE, **login, server="gpu01", dpus=[{"asn": 65001}])
    assert result["changed"]
    assert "its tags changed, asn of dpu1@gpu01 is 42" in result["msg"]


@pytest.mark.parametrize("dpus_too", [False, True])
def test_an_edit_during_the_run_is_not_overwritten(netris, controller, login, dpus_too):
    server = controller.hardware.named["gpu01"]

    def edit(request):
        if request.path.endswith("/profiles"):  # after the first read of the server
            server["description"] = "edited"
            server["dpus"][1]["serialNumber"] += "x" * dpus_too

    controller.add_profile("other")
    controller.intercept = edit
    result = (fail if dpus_too else run)(MODULE, **login, server="gpu01", dpus=[{"profile": "other"}])
    assert (result["changed"], server["description"]) == (not dpus_too, "edited")
    assert methods(netris) == ([] if dpus_too else ["PUT"])


class TestRecreation:
    @pytest.fixture
    def change(self, controller, login):
        return {**login, "server": "gpu01", "dpus": [{"vf_count": 3, "port2": "none"}]}

    def test_it_shows_the_loss_and_needs_its_own_option(self, netris, change):
        message = fail(MODULE, **change, allow_vf_loss=True)["msg"]
        assert "vf_count of dpu1@gpu01 from 4 to 3, port2 of dpu1@gpu01 from eth10 to None" in message
        assert all(part in message for part in ("8 VFs", "eth2@gpu01 in blue", "pf1vf1-dpu2@gpu01 in blue"))
        assert "gpu02" not in message
        assert run(MODULE, check=True, **change, allow_server_recreation=True)["changed"]
        assert methods(netris) == []

    def test_the_rest_of_the_server_comes_back(self, netris, controller, change, tmp_path):
        old = controller.server("gpu01")
        result = run(MODULE, **change, allow_server_recreation=True)
        new = controller.server("gpu01")
        assert methods(netris) == ["DELETE", "POST"]
        assert {field for field in old if old[field] != new[field]} == {"id", "dpus", "links"}
        assert new["links"] == [{"local": {"name": "eth1@gpu01"}, "remote": old["links"][0]["remote"]}]
        assert [dpu["mgmtAddress"] for dpu in new["dpus"]] == [dpu["mgmtAddress"] for dpu in old["dpus"]]
        assert len(result["planned_vfs"]) == 7
        assert all(map(controller.hardware.port, result["planned_vfs"]))
        assert list((tmp_path / "backups").iterdir()) == []
        assert not run(MODULE, **change)["changed"]

    def test_a_refused_server_is_replaced_by_the_old_one(self, controller, change):
        controller.intercept = lambda request: (
            REFUSAL if request.body and request.body["dpus"][0]["vfCount"] == 3 else None
        )
        result = fail(MODULE, **change, allow_server_recreation=True)
        assert "created again as it was" in result["msg"]
        assert (result["changed"], len(result["lost"][0]["memberships"])) == (True, 3)
        assert [dpu["vfCount"] for dpu in controller.server("gpu01")["dpus"]] == [4, 4]

    @pytest.mark.parametrize("reply", [REFUSAL, (500, "oops")])
    def test_the_next_run_finishes_what_one_left_deleted(self, controller, change, tmp_path, reply):
        old = controller.server("gpu01")
        controller.intercept = lambda request: reply if request.method == "POST" else None
        shown = fail(MODULE, **change, allow_server_recreation=True)["deleted_server"]
        assert "customData" not in shown
        assert {**shown, "customData": old["customData"]} == old
        (copy,) = (tmp_path / "backups").iterdir()
        assert copy.stat().st_mode & 0o777 == 0o600

        controller.intercept = None
        assert "An earlier run deleted gpu01" in fail(MODULE, **change)["msg"]
        run(MODULE, **change, allow_server_recreation=True)
        new = controller.server("gpu01")
        assert (new["customData"], [dpu["vfCount"] for dpu in new["dpus"]]) == (old["customData"], [3, 4])
        assert not copy.exists()

    def test_nothing_is_deleted_without_a_copy(self, netris, change, tmp_path):
        (tmp_path / "backups").touch()
        result = fail(MODULE, **change, allow_server_recreation=True)
        assert "Set backup_dir" in result["msg"]
        assert (result["changed"], methods(netris)) == (False, [])

    def test_a_refused_deletion_is_no_change(self, controller, change, tmp_path):
        controller.intercept = lambda request: REFUSAL if request.method == "DELETE" else None
        result = fail(MODULE, **change, allow_server_recreation=True)
        assert (result["changed"], result["lost"], list((tmp_path / "backups").iterdir())) == (False, [], [])


def test_no_name_and_a_gap_in_the_indexes_are_refused(netris, controller, login):
    assert "name is empty" in fail(MODULE, server=None, dpus=[NEW], **login)["msg"]
    assert "without dpu2@gpu02" in fail(MODULE, server="gpu02", dpus=[{**NEW, "index": 3}], **login)["msg"]
    assert netris.writes() == []


def test_the_copy_of_a_server_stays_while_it_holds_what_a_recreation_lost(controller, login, tmp_path):
    def lose_the_links(request):
        if request.method == "POST":
            return 200, {"isSuccess": True, "data": controller.hardware.create({**request.body, "links": []})}
        return None

    controller.intercept = lose_the_links
    options = {"server": "gpu01", "dpus": [{"vf_count": 8}], **login}
    assert "its links changed" in fail(MODULE, allow_server_recreation=True, allow_vf_loss=True, **options)["msg"]
    with mock.patch("ansible.module_utils.basic.AnsibleModule.warn") as warn:
        assert not run(MODULE, **options)["changed"]
    (copy,) = (tmp_path / "backups").iterdir()
    assert f"Restore what it needs from {copy}" in warn.call_args.args[0]
