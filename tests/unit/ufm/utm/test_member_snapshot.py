import json

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm import member_snapshot
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.client import UTM_OPTIONS, UtmClient
from tests.lab.hosts.utm_standin import running_utm
from tests.servers import canned, closed_port

A, B, C, D, E = (f"http://gpu0{n}:8123" for n in range(1, 6))


def client(url):
    return UtmClient({**{name: spec.get("default") for name, spec in UTM_OPTIONS.items()}, "url": url})


def view(utm):
    return {url: (row["group"], row["status"]) for url, row in utm.members().items()}


@pytest.fixture
def utm():
    with running_utm() as server:
        server.add(A, "rack 1")
        server.add(B, "rack 1", "Paused")
        server.add(C, "rack2", "Down")
        server.add(D, managed=False)
        yield server


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(member_snapshot, "PATIENCE", 0)
    return tmp_path / "members.json"


def test_members_groups_and_pauses_come_back(utm, path):
    before = view(utm)
    assert member_snapshot.save(client(utm.url), path) == []
    assert (utm.calls, path.stat().st_mode & 0o077) == ([], 0)
    utm.restart()
    utm.set_ti(A, "Paused")
    utm.set_ti(B, "Running")
    assert member_snapshot.restore(client(utm.url), path, 0) == []
    assert view(utm) == before
    assert {"call": "add_server", "url": D} in utm.calls
    assert not path.exists()


def test_a_half_restored_list_does_not_replace_the_snapshot(utm, path):
    before = view(utm)
    member_snapshot.save(client(utm.url), path)
    utm.restart()
    utm.add(B)
    utm.add(E, "new")
    member_snapshot.save(client(utm.url), path)
    utm.restart()
    with canned({"/status": (200, {"odd": 1})}) as unreadable:
        assert member_snapshot.save(client(unreadable.url), path) == []
    member_snapshot.restore(client(utm.url), path, 0)
    assert view(utm) == {**before, E: ("new", "Running")}


def test_a_utm_that_kept_its_members_gets_no_call(utm, path):
    member_snapshot.save(client(utm.url), path)
    member_snapshot.restore(client(utm.url), path, 0)
    assert utm.calls == []


def test_one_ti_that_dies_is_a_warning_and_all_of_them_a_failure(utm, path):
    member_snapshot.save(client(utm.url), path)
    utm.restart()
    for url in (A, B, D):
        utm.set_ti(url, "Down")
    with pytest.raises(TelemetryError, match="members are not restored"):
        member_snapshot.restore(client(utm.url), path, 0)
    utm.set_ti(B, "Running")
    utm.set_ti(D, managed=False)
    [warning] = member_snapshot.restore(client(utm.url), path, 0)
    assert A in warning
    assert view(utm)[B] == ("rack 1", "Paused")


@pytest.mark.parametrize("reply", [(200, {"odd": 1}), (200, "<html>"), (401, ""), (500, "")])
def test_a_utm_that_replies_and_cannot_be_read_is_refused(path, reply):
    with canned({"/status": reply}) as server, pytest.raises(TelemetryError, match="was not restarted"):
        member_snapshot.save(client(server.url), path)
    assert not path.exists()


def test_a_silent_utm_may_be_replaced(path):
    [warning] = member_snapshot.save(client(f"http://127.0.0.1:{closed_port()}"), path)
    assert "did not reply" in warning
    assert not path.exists()


@pytest.mark.parametrize("text", ["", "[]", json.dumps({"members": [{"url": A}]})])
def test_a_damaged_snapshot_is_not_taken_for_an_empty_one(utm, path, text):
    path.write_text(text)
    with pytest.raises(TelemetryError, match="is damaged"):
        member_snapshot.restore(client(utm.url), path, 0)
