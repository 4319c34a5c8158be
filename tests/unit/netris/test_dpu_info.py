import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.health import Check, heartbeats
from ansible_collections.aifabric.telemetry.plugins.module_utils.netris.report import judge, report, vf_rows
from tests.lab.netris import ABSENT, Controller, client
from tests.modules import fail, run

WORDS = st.sampled_from(["ok", "warning", "critical", "unknown", "pending"])


def answer(controller, view, *, status=200, rows=None):
    reply = (status, {"isSuccess": status == 200, "data": rows})
    controller.intercept = lambda request: reply if view in request.path else None


def test_each_dpu_has_its_state_and_each_server_the_totals(netris):
    controller = netris.controller
    controller.max_page = 2
    controller.add_switch("leaf01")
    controller.add_server("plain")
    controller.add_server("gpu02", dpus=1)
    controller.add_server("gpu01", dpus=[{}, {"serial_number": "MT2", "management_address": "192.0.2.2/24"}])
    controller.set_checks("leaf01", critical=1)
    controller.set_checks("dpu2@gpu01", ["ok", "ok", "warning", "critical"])
    result = run("netris_dpu_info", check=True, **netris.login)
    problems = ["check_4 is critical: check 4 is critical", "check_3 is warning: check 3 is warning"]
    assert [dpu["name"] for dpu in result["dpus"]] == ["dpu1@gpu01", "dpu2@gpu01", "dpu1@gpu02"]
    assert result["dpus"][1] == {
        "name": "dpu2@gpu01",
        "server": "gpu01",
        "index": 2,
        "serial_number": "MT2",
        "management_address": "192.0.2.2",
        "vf_count": 4,
        "heartbeat": "ok",
        "checks": {"ok": 2, "warning": 1, "critical": 1},
        "health": "critical",
        "problems": problems,
    }
    assert [server["health"] for server in result["servers"]] == ["critical", "ok"]
    assert result["servers"][0] == {
        "name": "gpu01",
        "dpus": ["dpu1@gpu01", "dpu2@gpu01"],
        "heartbeats": {"ok": 2},
        "checks": {"ok": 3, "warning": 1, "critical": 1},
        "health": "critical",
        "problems": [f"dpu2@gpu01: {problem}" for problem in problems],
    }
    assert result["version"] == "4.15.0-standin" and "vfs" not in result
    assert not result["changed"] and not netris.writes()
    assert [request.path for request in netris.requests].count("/api/auth") == 1


@pytest.mark.parametrize(
    ("beat", "checks", "health"),
    [
        ("OK", ["OK"], "ok"),
        (None, ["ok"], "unknown"),
        (ABSENT, ["ok"], "unknown"),
        ("ok", ABSENT, "unknown"),
        ("ok", [], "unknown"),
        ("ok", ["ok", "pending"], "unknown"),
        ("ok", ["ok", {"status": None}], "unknown"),
        (None, ["warning"], "warning"),
        ("warning", ["ok"], "warning"),
        ("down", ["ok"], "critical"),
    ],
)
def test_health_follows_the_evidence(beat, checks, health):
    controller = Controller()
    controller.add_server("gpu01", dpus=2)
    controller.set_heartbeat("dpu2@gpu01", beat)
    controller.set_checks("dpu2@gpu01", checks)
    result = report(client(controller), None, False)
    assert [each["health"] for each in result["dpus"] + result["servers"]] == ["ok", health, health]


@given(WORDS, st.lists(WORDS))
def test_only_good_evidence_is_ok_and_all_else_has_a_reason(beat, statuses):
    state = judge(beat, [Check("disk", status, "") for status in statuses])
    assert (state["health"] == "ok") == (beat == "ok" and set(statuses) == {"ok"}) == (not state["problems"])


def test_a_missing_view_is_unknown_and_a_forbidden_one_fails(netris):
    netris.controller.add_server("gpu01", dpus=1)
    answer(netris.controller, "dashboard", status=404)
    result = run("netris_dpu_info", **netris.login)
    (dpu,) = result["dpus"]
    assert result["heartbeats_read"] is False
    assert (dpu["heartbeat"], dpu["health"], sum(dpu["checks"].values())) == ("unknown", "unknown", 0)
    answer(netris.controller, "dashboard", status=403)
    assert "Give the user that right" in fail("netris_dpu_info", **netris.login)["msg"]
    assert run("netris_dpu_info", health=False, **netris.login)["dpus"][0]["health"] == "unknown"


def test_checks_in_a_servers_row_count_for_the_dpu_that_they_name():
    controller = Controller()
    controller.add_server("gpu01", dpus=2)
    checks = [{"hw_name": "dpu2@gpu01", "status": "warning"}, {"hw_name": "gpu01", "status": "ok"}]
    answer(controller, "hardware-health", rows=[{"id": 1, "name": "gpu01", "checks": checks}])
    assert [dpu["health"] for dpu in report(client(controller), None, False)["dpus"]] == ["unknown", "warning"]


@pytest.mark.parametrize("words", [("ok", "down"), ("down", "ok")])
def test_a_second_row_does_not_hide_a_bad_heartbeat(words):
    controller = Controller()
    rows = [{"id": word, "name": "dpu1@a", "healthMonitoring": {"port_status": word}} for word in words]
    answer(controller, "heartbeats", rows=rows)
    assert heartbeats(client(controller)) == {"dpu1@a": "down"}


def test_servers_are_chosen_by_name(netris):
    netris.controller.add_server("gpu01", dpus=1)
    netris.controller.add_server("plain")
    (server,) = run("netris_dpu_info", servers=["plain"], **netris.login)["servers"]
    assert server["health"] == "unknown" and "has no DPUs" in server["problems"][0]
    assert run("netris_dpu_info", servers=[], **netris.login)["servers"] == []
    result = fail("netris_dpu_info", servers=["gpu1"], **netris.login)
    assert "Near matches: gpu01" in result["msg"] and "MARKER-cookie" not in json.dumps(result)


def test_memberships_have_a_row_per_vf_and_vnet(netris):
    controller = netris.controller
    controller.add_switch("leaf01")
    controller.add_server("gpu01", dpus=[{"vf_count": 24}, {"serial_number": "MT2", "management_address": "192.0.2.2"}])
    controller.add_server("gpu02", dpus=1)
    vfs = ["pf1vf1-dpu2@gpu01", "pf0vf10-dpu1@gpu01", "pf0vf2-dpu1@gpu01", "pf0vf0-dpu1@gpu02"]
    controller.add_vnet("blue", tenant="Acme", vlan=100, ports=[*vfs, "swp1@leaf01", "eth9@gpu01"])
    controller.add_vnet("red", tenant="Umbra", vlan=200, vpc="other", ports=[{"name": vfs[0], "tagged": True}])
    rows = run("netris_dpu_info", servers=["gpu01"], memberships=True, **netris.login)["vfs"]
    assert [(row["name"], row["tenant"], row["tagged"]) for row in rows[:-1]] == [
        (name, "Acme", False) for name in (vfs[2], vfs[1], vfs[0])
    ]
    assert rows[-1] == {
        "name": "pf1vf1-dpu2@gpu01",
        "server": "gpu01",
        "dpu": "dpu2@gpu01",
        "serial_number": "MT2",
        "management_address": "192.0.2.2",
        "interface": "pf1vf1",
        "vnet": "red",
        "tenant": "Umbra",
        "vlan": 200,
        "tagged": True,
    }


@pytest.mark.parametrize("listed", [True, False])
def test_a_vf_selected_by_label_counts_once_whether_or_not_the_vnet_lists_it(listed):
    controller = Controller()
    server = controller.add_server("a", dpus=1, tags=["iface.pf0vf1-dpu1=fast", "iface.eth1=fast", "fast"])
    controller.add_vnet("blue", vlan=100, labels=["fast"])
    vnet = controller.vnet("blue") | ({} if listed else {"ports": []})
    assert [(row["name"], row["vnet"], row["vlan"]) for row in vf_rows([server], [vnet])] == [
        ("pf0vf1-dpu1@a", "blue", 100)
    ]


def test_a_label_does_not_add_a_vf_that_is_untagged_elsewhere_or_does_not_exist():
    controller = Controller()
    tags = [f"iface.{vf}=fast" for vf in ("pf0vf1-dpu1", "pf0vf2-dpu1", "pf0vf0-dpu2")]
    server = controller.add_server("a", dpus=[{"vf_count": 4}], tags=tags)
    controller.add_vnet("red", vlan=200, ports=["pf0vf1-dpu1@a"])
    blue = {"name": "blue", "vlan": 100, "ports": [], "portTags": [{"name": "fast", "accessMode": True}]}
    assert [row["vnet"] for row in vf_rows([server], [blue, controller.vnet("red")])] == ["red"]
