import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.rollout.fleet import leaders, preflight, rollout
from tests import modules


def route(host, *actions, group=None, intents=None):
    return {
        "host": host,
        "utm_url": "http://utm:8888",
        "intents": intents or {},
        "ready": set(actions) <= {"none"},
        "actions": [{"port": port, "action": action} for port, action in enumerate(actions, start=1)],
        "members": [{"url": f"http://{host}:{port}", "group": group} for port in range(1, len(actions) + 1)],
    }


def member(url, status, group="g"):
    return {"url": url, "status": status, "group": group}


@pytest.mark.parametrize(
    ("action", "status", "group", "pause", "state"),
    [
        ("create", None, None, False, "running"),
        ("none", None, None, False, "running"),
        ("none", "paused", None, True, "present"),
        ("recreate", "paused", None, False, "paused"),
        ("recreate", "running", None, False, "present"),
        ("recreate", "running", None, True, "running"),
        ("recreate", "down", None, True, "present"),
        ("none", "running", "other", False, "running"),
        ("none", "paused", "other", False, "paused"),
        ("remove", "running", None, False, "absent"),
    ],
)
def test_the_state_to_ask_of_utm(action, status, group, pause, state):
    plan = rollout([route("a", action, group=group)], [member("http://A:1", status)] if status else [], pause)
    assert [wanted["state"] for wanted in plan["members"]["a"]] == [state]
    assert plan["work"].get("a", {}).get("intents", {}) == ({"1": state} if state in ("running", "paused") else {})


def test_a_pause_of_ours_is_ended_and_an_unread_utm_ends_none():
    owed = rollout([route("a", "none", intents={"1": "running"})], [member("http://a:1", "paused")])
    assert owed["members"]["a"][0]["state"] == "running"
    assert rollout([route("a", "none")], None)["work"] == {}


def test_the_last_running_ti_waits_for_one_that_an_interrupted_run_left_paused():
    members = [member("http://a:1", "paused"), member("http://a:2", "running")]
    work = rollout([route("a", "recreate", "recreate", intents={"1": "running"})], members, pause=True)["work"]
    assert [(step["wave"], step["pause"], step["resume"]) for step in work["a"]["steps"]] == [
        (1, False, True),
        (2, True, True),
    ]


def test_a_run_has_nothing_to_do_only_when_host_and_utm_were_both_seen_in_order():
    def settled(*statuses, **differences):
        members = [member(f"http://a:{port}", status) for port, status in enumerate(statuses, start=1)]
        return rollout([{**route("a", "none", "none"), **differences}], members if statuses else None)["settled"]

    assert settled("running", "paused")
    assert settled(utm_url="")
    assert not settled()
    assert not settled("running")
    assert not settled("running", "down")
    assert not settled("running", "running", ready=False)
    assert not settled(utm_url="", ready=False)
    assert not settled("running", "running", intents={"1": "running"})
    assert not settled("running", "running", members=route("a", "none", "none", group="other")["members"])


def test_the_first_host_of_each_service_leads():
    hosts = [("a", "", ""), ("b", "u1", "s"), ("c", "u1", "t"), ("d", "u2", "s")]
    chosen = leaders([dict(zip(("host", "utm_url", "stack"), host)) for host in hosts])
    assert chosen == {"utm_url": {"": "a", "u1": "b", "u2": "d"}, "stack": ["b", "c"]}


statuses = st.sampled_from(["running", "paused", "down"])


@given(st.lists(st.tuples(st.sampled_from(["none", "recreate"]), statuses, st.sampled_from("gh")), min_size=1))
def test_no_wave_uncovers_a_group_that_has_two_running_tis(tis):
    members = [member(f"http://a:{port}", status, group) for port, (_, status, group) in enumerate(tis, start=1)]
    work = rollout([route("a", *(action for action, _, _ in tis))], members, pause=True)["work"]
    steps = [step for host in work.values() for step in host["steps"]]
    assert all(step["resume"] and step["member"]["state"] == "running" for step in steps if step["pause"])
    for wave in (1, 2):
        paused = {step["member"]["url"] for step in steps if step["pause"] and step["wave"] == wave}
        for group in "gh":
            running = {m["url"] for m in members if (m["group"], m["status"]) == (group, "running")}
            assert len(running) < 2 or running - paused


def test_fabrics_are_compared_per_utm():
    def host(name, utm, **fabrics):
        return {"host": name, "utm_url": utm, "fabrics": fabrics, "faults": []}

    apart = [host("a", "u1", mlx5_0="0x1"), host("b", "u2", mlx5_0="0x2"), host("c", "u1", mlx5_0=None)]
    assert preflight(apart) == {"table": [], "mixed_fabrics": []}
    (message,) = preflight([*apart, host("d", "u1", mlx5_1="0x2")])["mixed_fabrics"]
    assert "0x1 has a mlx5_0; subnet manager 0x2 has d mlx5_1" in message


def test_intents_are_stored_and_cleared(tmp_path):
    def store(intents, **options):
        return modules.run("ufm_telemetry_intents", data_root=tmp_path / "root", intents=intents, **options)["changed"]

    assert store({8123: "running"}, check=True)
    assert not store({})
    assert list(tmp_path.iterdir()) == []
    assert [store({8123: "running"}), store({"8123": "running"}), store({})] == [True, False, True]
    assert list((tmp_path / "root").iterdir()) == []
    assert "running or paused" in modules.fail("ufm_telemetry_intents", data_root=tmp_path, intents={1: "x"})["msg"]


def test_a_ti_that_utm_has_lost_covers_for_the_only_one_that_runs():
    others = [route("b", "create"), route("c", "none", group="other"), route("d", "recreate", "none")]

    def cover(*members):
        return rollout([route("a", "recreate")], members, pause=True, others=others)["cover"]

    assert cover(member("http://a:1", "running")) == [{"url": "http://d:1", "group": None, "state": "running"}]
    assert cover(member("http://a:1", "running"), member("http://d:2", "running")) == []
    assert cover(member("http://a:1", "running"), member("http://d:1", "paused"), member("http://d:2", "down")) == []
