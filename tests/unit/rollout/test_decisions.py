import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.rollout import decisions
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.rollout.plans import HostPlan, Instance


def host(name, *actions, **more):
    instances = [Instance(port, action=action) for port, action in enumerate(actions, start=1)]
    return HostPlan(
        name, name, **{"utm_url": "http://utm:8888", "ready": set(actions) <= {"none"}, **more}, instances=instances
    )


def members(*rows):
    return decisions.by_url([{"url": url, "status": status, "group": (*group, "g")[0]} for url, status, *group in rows])


def planned(plan, seen, pause=True):
    """The groups that lose their only running TI."""
    decisions.choose_states([plan], seen, pause=pause)
    return decisions.choose_waves([plan], seen or {})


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
    plan = host("a", action, group=group)
    planned(plan, members(("http://A:1", status)) if status else {}, pause)
    assert [ti.state for ti in plan.instances] == [state]
    assert plan.wanted_pending == ({"1": state} if state in ("running", "paused") else {})


def test_a_pause_of_ours_is_ended_and_an_unread_utm_ends_none():
    ours, unread = host("a", "none", pending={"1": "running"}), host("a", "none")
    planned(ours, members(("http://a:1", "paused")))
    planned(unread, None)
    assert (ours.instances[0].state, unread.has_work) == ("running", False)


def test_the_last_running_ti_waits_for_one_that_an_interrupted_run_left_paused():
    plan = host("a", "recreate", "recreate", pending={"1": "running"})
    planned(plan, members(("http://a:1", "paused"), ("http://a:2", "running")))
    assert [(ti.wave, ti.pauses, ti.state) for ti in plan.instances] == [(1, False, "running"), (2, True, "running")]


def test_a_run_has_nothing_to_do_only_when_host_and_utm_were_both_seen_in_order():
    def is_idle(*statuses, **differences):
        plan = host("a", "none", "none", **differences)
        rows = [(f"http://a:{port}", status) for port, status in enumerate(statuses, start=1)]
        planned(plan, members(*rows) if rows else None, pause=False)
        return plan.is_managed and not plan.has_work

    assert is_idle("running", "paused")
    assert is_idle(utm_url="")
    assert not is_idle()
    assert not is_idle("running")
    assert not is_idle("running", "down")
    assert not is_idle("running", "running", ready=False)
    assert not is_idle(utm_url="", ready=False)
    assert not is_idle("running", "running", pending={"1": "running"})
    assert not is_idle("running", "running", group="other")


statuses = st.sampled_from(["running", "paused", "down"])


@given(st.lists(st.tuples(st.sampled_from(["none", "recreate"]), statuses, st.sampled_from("gh")), min_size=1))
def test_no_wave_uncovers_a_group_that_has_two_running_tis(tis):
    seen = members(*((f"http://a:{port}", status, group) for port, (_, status, group) in enumerate(tis, start=1)))
    plan = host("a", *(action for action, _, _ in tis))
    planned(plan, seen)
    assert all(ti.is_member and ti.state == "running" for ti in plan.instances if ti.pauses)
    for wave in (1, 2):
        paused = {plan.url(ti) for ti in plan.instances if ti.pauses and ti.wave == wave}
        for group in "gh":
            running = {member.url for member in seen.values() if (member.group, member.status) == (group, "running")}
            assert len(running) < 2 or running - paused


def test_fabrics_are_compared_per_utm():
    def on(name, utm, **fabrics):
        return HostPlan(name, utm_url=utm, fabrics=fabrics)

    apart = [on("a", "u1", mlx5_0="0x1"), on("b", "u2", mlx5_0="0x2"), on("c", "u1", mlx5_0=None)]
    assert decisions.mixed_fabrics(apart) == []
    (message,) = decisions.mixed_fabrics([*apart, on("d", "u1", mlx5_1="0x2")])
    assert "0x1 has a mlx5_0; subnet manager 0x2 has d mlx5_1" in message


def test_a_ti_that_utm_has_lost_covers_for_the_only_one_that_runs():
    others = [host("b", "create"), host("c", "none", group="other"), host("d", "recreate", "none")]

    def cover(*rows):
        seen = members(("http://a:1", "running"), *rows)
        return [ti for group in planned(host("a", "recreate"), seen) for ti in decisions.cover(others, seen, group)]

    assert cover() == [{"url": "http://d:1", "group": None, "state": "running"}]
    assert cover(("http://d:2", "running")) == []
    assert cover(("http://d:1", "paused"), ("http://d:2", "down")) == []
