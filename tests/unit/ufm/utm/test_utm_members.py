import inspect
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.client import UtmClient
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.members import Goal, forecast, next_call, plan
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.status import Member
from tests import modules
from tests.lab.hosts.utm_standin import running_utm
from tests.servers import canned, closed_port

A, B, C = (f"http://gpu0{n}:8123" for n in (1, 2, 3))


@pytest.fixture
def utm():
    with running_utm() as server:
        yield server


def members(utm, *wanted, **options):
    return modules.run("utm_members", url=utm.url, members=list(wanted), **options)


def states(utm):
    return {url: row["status"] for url, row in utm.members().items()}


def test_check_mode_predicts_and_sends_nothing(utm):
    utm.add(B)
    utm.add(C)
    wanted = ({"url": A, "group": "a b&c"}, {"url": B, "state": "paused"}, {"url": C, "state": "absent"})
    predicted = members(utm, *wanted, check=True)
    assert predicted["changed"]
    assert utm.calls == []
    done = members(utm, *wanted)
    assert (done["members"], done["diff"]) == (predicted["members"], predicted["diff"])
    assert states(utm) == {A: "Running", B: "Paused"}
    assert utm.members()[A]["group"] == "a b&c"
    sent = list(utm.calls)
    assert not members(utm, *wanted)["changed"]
    assert utm.calls == sent


def test_other_members_stay_unless_pruned(utm):
    utm.add(B)
    members(utm, {"url": A})
    assert set(states(utm)) == {A, B}
    members(utm, {"url": A}, prune=True)
    assert set(states(utm)) == {A}


def test_an_operators_pause_is_left_alone_even_by_a_move(utm):
    utm.add(A, status="Paused")
    assert not members(utm, {"url": "http://GPU01:8123/"})["changed"]
    members(utm, {"url": A, "group": "rack2"})
    assert (utm.members()[A]["group"], states(utm)[A]) == ("rack2", "Paused")
    members(utm, {"url": A, "state": "running"})
    assert states(utm) == {A: "Running"}


def test_a_member_that_removal_paused_runs_when_added_again(utm):
    utm.add(A)
    members(utm, {"url": A, "state": "absent"})
    members(utm, {"url": A})
    assert states(utm) == {A: "Running"}


def test_a_down_member_fails_every_run_and_spares_the_others(utm):
    utm.set_ti(A, "Down")
    for changed in (True, False):
        result = modules.fail("utm_members", url=utm.url, members=[{"url": A}, {"url": B}], wait_timeout=0.2)
        assert f"{A} as down" in result["msg"]
        assert result["changed"] is changed
    assert states(utm)[B] == "Running"
    assert len(utm.calls) == 2


def test_bad_members_are_refused_before_any_call(utm):
    wanted = [{"url": A}, {"url": "gpu02"}, {"url": A, "state": "absent"}, {"url": "http://u:secret@b:1"}]
    message = modules.fail("utm_members", url=utm.url, members=wanted)["msg"]
    assert "'gpu02' is not" in message
    assert "listed twice" in message
    assert "secret" not in message
    assert utm.calls == []


def test_the_sites_proxy_is_not_used(utm, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port()}")
    assert modules.run("utm_info", url=utm.url)["instances"] == []
    assert "cannot be reached" in modules.fail("utm_info", url=utm.url, use_proxy=True)["msg"]


def test_an_unreachable_utm():
    result = modules.fail("utm_members", url=f"http://127.0.0.1:{closed_port()}", members=[], wait_timeout=0)
    assert "Connection refused" in result["msg"]
    assert result["utm_answered"] is False


@pytest.mark.parametrize(
    ("reply", "cause"),
    [((200, "<html>"), "other than JSON"), ((200, {"a": 1}), "status_query"), ((401, ""), "credentials")],
)
def test_an_unreadable_status_changes_nothing(reply, cause):
    with canned({"/status": reply}) as server:
        assert cause in modules.fail("utm_members", url=server.url, members=[{"url": A}])["msg"]
        assert server.paths == ["/status"]


def test_a_refused_call_is_reported_and_not_repeated():
    with canned({"/status": (200, []), "/add_server": (400, "no such host")}) as server:
        assert "no such host" in modules.fail("utm_members", url=server.url, members=[{"url": A}])["msg"]
        assert server.paths.count("/add_server") == 1


def test_a_call_that_is_accepted_but_has_no_effect_fails(monkeypatch):
    monkeypatch.setattr(inspect.getmodule(plan), "LONGEST_LAG", 0)
    with canned({"/status": (200, []), "/add_server": (200, "ok")}) as server:
        result = modules.fail("utm_members", url=server.url, members=[{"url": A}], wait_timeout=0.2)
        assert f"no member {A}" in result["msg"]
        assert server.paths.count("/add_server") == 2


@pytest.mark.parametrize(("state", "restarts"), [("paused", "ti"), ("running", "utm")])
def test_a_call_that_a_restart_undoes_is_sent_again(utm, monkeypatch, state, restarts):
    def send_then_restart(client, *call):
        send(client, *call)
        if len(utm.calls) == 1:
            utm.set_ti(A) if restarts == "ti" else utm.restart()

    if restarts == "ti":
        utm.add(A)
    send = UtmClient.send
    monkeypatch.setattr(UtmClient, "send", send_then_restart)
    monkeypatch.setattr(inspect.getmodule(plan), "LONGEST_LAG", 0.05)
    members(utm, {"url": A, "state": state})
    assert states(utm) == {A: state.title()}
    assert len(utm.calls) == 2


def test_status_query():
    reply = {"rows": [{"h": "gpu01", "p": "8123", "s": "RUNNING"}]}
    query = "rows[].{url: join('', ['http://', h, ':', p]), status: s}"
    with canned({"/status": (200, reply)}) as server:
        result = modules.run("utm_info", url=server.url, status_query=query)
        assert [(row["url"], row["status"]) for row in result["instances"]] == [(A, "running")]
        assert result["raw"] == reply
        assert "cannot be read" in modules.fail("utm_info", url=server.url, status_query="typo")["msg"]
        assert "not a JMESPath" in modules.fail("utm_info", url=server.url, status_query="[[")["msg"]


urls = st.sampled_from([A, B, C])
groups = st.sampled_from([None, "one", "two"])


@given(
    st.dictionaries(urls, st.tuples(groups, st.sampled_from(["running", "paused", "down"]))),
    st.dictionaries(urls, st.tuples(groups, st.sampled_from(["present", "running", "paused", "absent"]))),
    st.booleans(),
)
def test_a_plan_is_final_at_once_and_touches_only_what_is_named(found, asked, prune):
    seen = {url: Member(url, *row) for url, row in found.items()}
    wanted = {url: Goal(url, *row) for url, row in asked.items()}
    after = forecast(seen, plan(seen, wanted, prune=prune))
    assert not any(next_call(after.get(url), goal) for url, goal in plan(after, wanted, prune=prune).items())
    others = {url: member for url, member in after.items() if url not in wanted}
    assert others == ({} if prune else {url: member for url, member in seen.items() if url not in wanted})
    for url, goal in wanted.items():
        if goal.state == "present" and url in seen and seen[url].status == "paused":
            assert after[url].status == "paused"


def test_the_last_running_member_of_a_group(utm):
    utm.add(A, group="one")
    utm.add(B, group="two")
    pause = {"url": A, "state": "paused"}
    assert "group one" in modules.fail("utm_members", url=utm.url, members=[pause], keep_coverage=True)["msg"]
    assert utm.calls == []
    with mock.patch("ansible.module_utils.basic.AnsibleModule.warn") as warn:
        members(utm, pause)
    assert "group one" in warn.call_args.args[0]


def test_an_unmanaged_member_stays_put_and_cannot_be_paused(utm):
    utm.add(A, managed=False)
    assert not members(utm, {"url": A, "group": "rack1"})["changed"]
    assert "managed mode" in modules.fail("utm_members", url=utm.url, members=[{"url": A, "state": "paused"}])["msg"]


def test_absent_hosts(utm):
    kept = ["http://gpu011:1", "http://127.0.0.1:2", "http://gpu01:9"]
    for url in (A, "http://GPU01:8124", *kept):
        utm.add(url)
    utm.add("http://127.0.0.1:1", status="Down")
    with mock.patch("socket.getaddrinfo", return_value=[(2, 1, 6, "", ("127.0.0.1", int(utm.url.split(":")[2])))]):
        members(utm, {"url": kept[2]}, absent_hosts=["gpu01"])
    assert sorted(states(utm)) == sorted(kept)
    result = members(utm, absent_hosts=["GPU011", "gpu11"])
    assert (result["matched_hosts"], result["removed"]) == (["GPU011"], [kept[0]])
