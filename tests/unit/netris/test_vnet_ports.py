from unittest import mock

import pytest

from tests.lab.netris import ABSENT
from tests.modules import fail, run

MODULE = "netris_vnet_ports"
VF0, VF1, VF2 = "pf0vf0-dpu1@gpu01", "pf0vf1-dpu1@gpu01", "pf1vf0-dpu1@gpu01"
SWAP = [{"name": "blue", "ports": [VF1]}, {"name": "red", "ports": [VF0]}]
REFUSAL = (400, {"isSuccess": False, "message": "Out of VNIs"})


@pytest.fixture
def controller(netris):
    controller = netris.controller
    controller.add_server("gpu01", dpus=1, tags=["iface.eth3=storage"])
    controller.add_switch("leaf01")
    controller.add_vnet("blue", tenant="Blue", vlan=100, ports=[VF0])
    controller.add_vnet("red", tenant="Red", ports=[VF1], vpc="other")
    return controller


def on_write(controller, number, action):
    """Calls action() in place of that write, which goes ahead if it returns None."""
    controller.intercept = lambda request: (
        action() if request.method == "PUT" and len(controller.writes()) == number else None
    )


def after_planning(controller, action):
    """Calls action() once, before blue is read for its write."""

    def intercept(request):
        path = f"/api/v2/vnet/{controller.vnet('blue')['id']}"
        if request.path == path and [each.path for each in controller.requests].count(path) == 2:
            action()

    controller.intercept = intercept


def edit(controller, vnet, add=(), **fields):
    stored = controller.vnets.named[vnet]
    ports = [{"id": port["id"], "vlan": port["vlan"], "accessMode": port["untagged"]} for port in stored["ports"]]
    controller.vnets.update(stored["id"], {**stored, "ports": [*ports, *add], **fields})


def test_vfs_physical_functions_and_switch_ports_join_in_one_write(netris, controller):
    controller.add_server("gpu02", dpus=1)
    ports = [
        {"interfaces": ["pf1vf0-dpu1", "eth9"], "servers": "gpu01, gpu02", "vlan": ""},
        {"name": "swp1@leaf01", "tagged": "yes"},
    ]
    forecast = run(MODULE, check=True, vnet="blue", ports=ports, **netris.login)
    assert not netris.writes()
    result = run(MODULE, vnet="blue", ports=ports, **netris.login)
    assert (result["changed"], result["vnets"], result["diff"]) == (True, forecast["vnets"], forecast["diff"])
    assert "blue: swp1@leaf01 tagged 100\n" in result["diff"]["after"]
    assert {port: way["tagged"] for port, way in controller.members("blue").items()} == {
        **dict.fromkeys([VF0, VF2, "eth9@gpu01", "pf1vf0-dpu1@gpu02", "eth9@gpu02"], False),
        "swp1@leaf01": True,
    }
    assert not run(MODULE, vnet="blue", ports=ports, **netris.login)["changed"]
    assert len(netris.writes()) == 1


@mock.patch("ansible.module_utils.basic.AnsibleModule.warn")
def test_a_move_must_be_asked_for_and_names_who_loses_the_port(warn, netris, controller):
    refusal = fail(MODULE, vnet="red", ports=[VF0], **netris.login)["msg"]
    assert "If V-Net blue of tenant Blue is meant to lose it, list it there as absent, or set move." in refusal
    assert "in both" in fail(MODULE, vnet="red", ports=[{"name": VF0, "vlan": 7}], **netris.login)["msg"]
    assert not netris.writes()
    result = run(MODULE, vnet="red", ports=[VF0], move=True, **netris.login)
    assert result["moved"] == [{"port": VF0, "from": "blue", "from_tenant": "Blue", "to": "red", "to_tenant": "Red"}]
    loss = f"V-Net blue of tenant Blue loses {VF0} to V-Net red of tenant Red"
    assert f"{loss}\n" in result["diff"]["after"]
    assert f"Ports change their tenant: {loss}." in warn.call_args.args
    assert [write.body["name"] for write in netris.writes()] == ["blue", "red"]
    assert (set(controller.members("blue")), set(controller.members("red"))) == (set(), {VF0, VF1})


def test_a_trunk_is_shared_and_not_moved(netris, controller):
    edit(controller, "blue", add=[{"name": "swp1@leaf01", "accessMode": False}])
    run(MODULE, vnet="red", ports=[{"name": "swp1@leaf01", "vlan": 7}], move=True, **netris.login)
    assert "swp1@leaf01" in controller.members("blue").keys() & controller.members("red").keys()


def test_two_vfs_swap_tenants_with_one_extra_write(netris, controller):
    run(MODULE, vnets=SWAP, prune=True, **netris.login)
    assert [(write.body["name"], len(write.body["ports"])) for write in netris.writes()] == [
        ("blue", 0),
        ("red", 1),
        ("blue", 1),
    ]
    assert (set(controller.members("blue")), set(controller.members("red"))) == ({VF1}, {VF0})


@pytest.mark.parametrize(("number", "detached"), [(1, []), (2, [VF0]), (3, [VF1])])
def test_a_swap_that_fails_half_way_says_so_and_the_next_run_completes_it(netris, controller, number, detached):
    on_write(controller, number, lambda: REFUSAL)
    result = fail(MODULE, vnets=SWAP, prune=True, **netris.login)
    assert "Out of VNIs" in result["msg"]
    assert result["changed"] == (number > 1)
    assert [move["port"] for move in result["detached"]] == detached
    assert sorted([*controller.members("blue"), *controller.members("red"), *detached]) == [VF0, VF1]
    run(MODULE, vnets=SWAP, prune=True, **netris.login)
    assert (set(controller.members("blue")), set(controller.members("red"))) == ({VF1}, {VF0})


def test_a_removal_that_netris_ignores_stops_the_move(netris, controller):
    on_write(controller, 1, lambda: (200, {"isSuccess": True, "data": {}}))
    result = fail(MODULE, vnet="red", ports=[VF0], move=True, **netris.login)
    assert f"{VF0} is untagged instead of absent" in result["msg"]
    assert len(netris.writes()) == 1


def test_the_second_read_finds_what_else_changed(netris, controller):
    on_write(controller, 1, lambda: controller.vnets.named["blue"].update(customAnycastMac="02:00:00:00:00:01"))
    result = fail(MODULE, vnet="blue", ports=[VF2], **netris.login)
    assert "customAnycastMac was '' and is '02:00:00:00:00:01'" in result["msg"]
    assert result["changed"]


def test_an_edit_between_plan_and_write_survives(netris, controller):
    after_planning(controller, lambda: edit(controller, "blue", add=[{"name": "swp2@leaf01"}], tags=["theirs"]))
    run(MODULE, vnet="blue", ports=[VF2], prune=True, **netris.login)
    assert set(controller.members("blue")) == {VF2, "swp2@leaf01"}
    assert controller.vnet("blue")["tags"] == ["theirs"]


@pytest.mark.parametrize(
    ("theirs", "named"),
    [
        ({"add": [{"name": VF2, "accessMode": False}]}, VF2),
        ({"vlan": 101}, "its VLAN"),
        ({"portTags": [{"name": "storage", "accessMode": True}]}, "its labels"),
    ],
)
def test_an_edit_that_the_plan_rests_on_stops_the_write(netris, controller, theirs, named):
    after_planning(controller, lambda: edit(controller, "blue", **theirs))
    assert f"edited V-Net blue ({named})" in fail(MODULE, vnet="blue", ports=[VF2], **netris.login)["msg"]
    assert not netris.writes()


def test_all_faults_are_named_before_any_write(netris, controller):
    controller.add_server("theirs", tenant="Green")
    controller.add_switch("far", site="dc2")
    controller.add_vnet("routed", l3vpn=True)
    controller.add_vnet("aware", vlanAware=True)
    faults = [
        ("pf0vf2-dpu1@gpu01", "beyond the 4 VFs of dpu1@gpu01. Choose from pf0vf0-dpu1 to pf0vf1-dpu1 and pf1vf0"),
        ("pf0vf0-dpu2@gpu01", "DPUs are: dpu1"),
        ("pf0vf0@gpu01", "no port pf0vf0@gpu01. Near matches: pf0vf0-dpu1@gpu01"),
        ("eth1@gpu1", "no server or switch gpu1. Near matches: gpu01"),
        ("eth1@theirs", "belongs to tenant Green, and V-Net blue to Blue"),
        ("swp1@far", "at site dc2"),
        ("swp1", "is not port@node"),
        ([VF0], "flatten"),
        ({"name": "swp1@leaf01", "vlan": 7}, "all its members take 100"),
        ({"name": "swp2@leaf01", "vlan": 4095}, "from 2 to 4094"),
        ({"name": "swp2@leaf01", "taged": True}, "taged is not known"),
        ({"interfaces": ["eth1"]}, "names no port"),
        (VF2, f"{VF2} would be untagged in both V-Nets blue and red"),
        ({"name": VF2, "state": "absent"}, "listed twice"),
    ]
    vnets = [
        {"name": "blue", "ports": [port for port, _ in faults]},
        {"name": "red", "ports": [VF2, {"name": "swp3@leaf01", "tagged": True}]},
        {"name": "routed", "ports": ["swp4@leaf01"]},
        {"name": "aware", "ports": ["swp5@leaf01"]},
        {"name": "bleu"},
    ]
    message = fail(MODULE, vnets=vnets, move=True, **netris.login)["msg"]
    others = ["needs both vlan and tagged", "routed is an L3VPN", "aware is VLAN-aware", "Near matches: blue"]
    assert [text for text in [*(text for _, text in faults), *others] if text not in message] == []
    assert not netris.writes()


@pytest.mark.parametrize(("wait", "heartbeat", "word"), [(0, "critical", "critical"), (0.01, ABSENT, "unknown")])
def test_a_vf_whose_agent_is_silent_stays_where_it_is(netris, controller, wait, heartbeat, word):
    controller.set_heartbeat("dpu1@gpu01", heartbeat)
    message = fail(MODULE, vnet="red", ports=[VF0], move=True, wait_timeout=wait, **netris.login)["msg"]
    assert f"dpu1@gpu01 (heartbeat {word})" in message
    assert not netris.writes()
    assert run(MODULE, check=True, vnet="red", ports=[VF2], wait_timeout=0, require_heartbeat=False, **netris.login)
    assert run(MODULE, vnet="blue", ports=["eth1@gpu01"], prune=True, wait_timeout=0, **netris.login)["changed"]


@pytest.mark.parametrize("late", ["/api/v2/dashboard/agent-heartbeats", "/api/v2/ports"])
def test_a_vf_is_waited_for(netris, controller, late):
    def empty_at_first(request):
        if request.path == late and [each.path for each in controller.requests].count(late) <= 2:
            return 200, {"isSuccess": True, "data": []}
        return None

    controller.intercept = empty_at_first
    run(MODULE, vnet="blue", ports=[VF2], wait_timeout=5, **netris.login)
    assert VF2 in controller.members("blue")


def test_only_check_mode_believes_in_planned_vfs(netris, controller):
    new = "pf0vf0-dpu2@gpu01"
    options = {"vnet": "blue", "ports": [new], "planned_vfs": [new], "wait_timeout": 0, **netris.login}
    assert run(MODULE, check=True, **options)["vnets"][0]["added"] == [new]
    assert "Register it first" in fail(MODULE, **options)["msg"]


def test_labels(netris, controller):
    def refusal(**options):
        return fail(MODULE, **options, **netris.login)["msg"]

    assert run(MODULE, vnet="blue", labels=["storage"], prune=True, **netris.login)["changed"]
    assert set(controller.members("blue")) == {VF0, "eth3@gpu01"}
    assert not run(MODULE, vnet="blue", labels=["storage"], ports=[VF0], prune=True, **netris.login)["changed"]
    assert "Set allow_label_pinning" in refusal(vnet="blue", ports=[VF2])
    assert "label storage selects it" in refusal(vnet="blue", ports=[{"name": "eth3@gpu01", "state": "absent"}])
    assert "Label storage puts it in V-Net blue of tenant Blue" in refusal(vnet="red", labels=["storage"], move=True)
    vnets = [{"name": "red", "labels": ["storage"]}, {"name": "blue", "labels": [], "prune": True}]
    run(MODULE, vnets=vnets, move=True, allow_label_pinning=True, **netris.login)
    assert (set(controller.members("blue")), set(controller.members("red"))) == ({VF0}, {VF1, "eth3@gpu01"})


def test_a_port_that_is_a_member_twice_is_not_written_back_once(netris, controller):
    edit(controller, "red", add=[{"name": "swp1@leaf01", "vlan": "7", "accessMode": False}])
    members = controller.vnets.named["red"]["ports"]
    members.append({**members[-1], "vlan": "8"})
    body = {"isSuccess": True, "data": {**controller.vnet("red"), "ports": members}}
    path = f"/api/v2/vnet/{body['data']['id']}"
    controller.intercept = lambda request: (200, body) if request.path == path and not controller.writes() else None
    assert "swp1@leaf01 more than once" in fail(MODULE, vnet="red", ports=[VF2], **netris.login)["msg"]
    assert not netris.writes()


def test_a_label_takes_no_port_out_of_its_vnet_that_cannot_join_the_new_one(netris, controller):
    controller.add_server("theirs", tenant="Green", tags=["iface.eth1=fast"])
    controller.add_vnet("green", tenant="Green", ports=["eth1@theirs"])
    message = fail(MODULE, vnet="blue", labels=["fast"], move=True, **netris.login)["msg"]
    assert not netris.writes()
    assert "eth1@theirs belongs to tenant Green" in message


def test_a_vf_that_a_label_selects_waits_for_its_agent_too(netris, controller):
    controller.add_server("gpu02", dpus=1, tags=["iface.pf0vf0-dpu1=fast", "iface.pf0vf0-dpu2=fast"])
    controller.add_vnet("green", ports=["pf0vf0-dpu1@gpu02"])
    options = {"vnet": "blue", "labels": ["fast"], "move": True, "wait_timeout": 0, **netris.login}
    controller.set_heartbeat("dpu1@gpu02", ABSENT)
    message = fail(MODULE, **options)["msg"]
    assert not netris.writes()
    assert "dpu1@gpu02 (heartbeat unknown)" in message
    controller.set_heartbeat("dpu1@gpu02", "ok")  # The other label names no VF, so nothing waits for it.
    (move,) = run(MODULE, **options)["moved"]
    assert (move["port"], move["from"], move["to"]) == ("pf0vf0-dpu1@gpu02", "green", "blue")


def test_check_mode_believes_in_the_ports_of_a_server_that_is_to_be_created_again(netris, controller):
    options = {"vnet": "blue", "ports": ["eth1@deleted"], "planned_vfs": ["pf0vf0-dpu1@deleted"], **netris.login}
    assert run(MODULE, check=True, **options)["vnets"][0]["added"] == ["eth1@deleted"]
    assert "no server or switch deleted" in fail(MODULE, **options)["msg"]
    options |= {"ports": ["eth99@gpu01"], "planned_vfs": ["pf0vf0-dpu2@gpu01"]}
    assert "no port eth99@gpu01" in fail(MODULE, check=True, **options)["msg"]


@pytest.mark.parametrize(("kind", "fault"), [({"labels": ["storage"]}, "by label"), ({"l3vpn": True}, "an L3VPN")])
def test_check_mode_refuses_a_vnet_that_a_recreated_server_could_not_rejoin(netris, controller, kind, fault):
    controller.add_vnet("green", ports=["eth1@gpu01"], **kind)
    options = {"check": True, "vnet": "green", "ports": ["eth1@gpu01"], **netris.login}
    assert not run(MODULE, planned_vfs=["pf0vf0-dpu2@gpu01"], **options)["changed"]
    assert fault in fail(MODULE, planned_vfs=[VF0], **options)["msg"]


def test_check_mode_plans_a_recreated_servers_ports_as_joining_anew(netris, controller):
    controller.add_vnet("green", vlan=300, ports=["eth1@gpu01"])
    controller.add_vnet("trunk", vlan=400, ports=[{"name": "eth1@gpu01", "tagged": True}])
    vnets = [{"name": name, "ports": ["eth1@gpu01"]} for name in ("green", "trunk")]
    assert not run(MODULE, check=True, vnets=vnets, **netris.login)["changed"]
    options = {"check": True, "vnets": vnets, "planned_vfs": [VF0], **netris.login}
    assert "untagged in both" in fail(MODULE, **options)["msg"]
    vnets[1]["ports"] = [{"name": "eth1@gpu01", "tagged": True}]
    assert [vnet["added"] for vnet in run(MODULE, **options)["vnets"]] == [["eth1@gpu01"]] * 2


def test_a_label_that_selects_a_vf_beyond_the_count_warns(netris, controller):
    controller.add_server("gpu03", dpus=1, tags=["iface.pf0vf9-dpu1=far"])
    with mock.patch("ansible.module_utils.basic.AnsibleModule.warn") as warn:
        run(MODULE, check=True, vnet="blue", labels=["far"], **netris.login)
    assert "pf0vf9-dpu1@gpu03 is beyond" in warn.call_args.args[0]
