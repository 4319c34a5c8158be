"""Every reply here is invented: NVIDIA does not publish the shape of /status."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.status import (
    STATES,
    Unreadable,
    canonical_url,
    find_members,
)

A = "http://gpu01:8123"
GONE = {"time": 1, "url": "http://gone:1", "status": "Down"}


def by_group(rows):
    groups = {}
    for url, (group, status) in rows.items():
        groups.setdefault(group, {})[url] = status.title()
    return groups


def records(members, url="url", status="status"):
    return [{url: key, status: value, "mode": "managed"} for key, value in members.items()]


SHAPES = {
    "flat list": lambda rows: [{"URL": url, "Group": group, "State": s} for url, (group, s) in rows.items()],
    "keyed by url": lambda rows: {"servers": {url: {"group": g, "status": s} for url, (g, s) in rows.items()}},
    "keyed by id": lambda rows: {
        "instances": {str(n): {"url": url, "group": g, "status": s} for n, (url, (g, s)) in enumerate(rows.items())}
    },
    "groups at the top": by_group,
    "lists under group names": lambda rows: {"groups": {g: records(m) for g, m in by_group(rows).items()}},
    "named groups beside events and UTM's own record": lambda rows: {
        "utm": {"url": "http://utm01:8888", "status": "ok"},
        "events": [GONE],
        "groups": [{"name": g, "instances": records(m, "address", "state")} for g, m in by_group(rows).items()],
    },
    "records under group names": lambda rows: {
        "version": "1",
        "groups": {g: {"count": len(m), "servers": records(m)} for g, m in by_group(rows).items()},
    },
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@given(
    rows=st.dictionaries(
        st.builds("http://{}:{}".format, st.sampled_from(["a", "192.0.2.1", "[fd00::1]"]), st.integers(1, 65535)),
        st.tuples(st.sampled_from(["default", "rack1", "Unmanaged"]), st.sampled_from(STATES)),
    )
)
def test_members_are_found_in_any_shape(shape, rows):
    assert {url: (member.group, member.status) for url, member in find_members(shape(rows)).items()} == rows


@pytest.mark.parametrize(
    "document",
    [
        None,
        "ok",
        {"status": "ok"},
        {"error": "not ready", "groups": []},
        {"version": "1", "events": []},
        {"servers": [A]},
        {"servers": [{"url": A}]},
        {"servers": [{"url": A, "status": 3}]},
        {"servers": [{"url": A, "status": "Running"}, {"url": "http://b:1"}]},
        {"servers": [{"url": A, "status": "Running"}, {"host": "b", "port": 1, "status": "Running"}]},
        {"servers": [{"host": "gpu01", "port": 8123, "status": "Running"}], "groups": []},
        {"servers": [{"host": "gpu01", "port": 8123, "status": "Running", "tags": []}]},
        {"a": [{"url": A, "status": "Running"}], "b": [{"url": A, "status": "Down"}]},
    ],
)
def test_an_unknown_reply_is_never_an_empty_fleet(document):
    with pytest.raises(Unreadable):
        find_members(document)


def test_a_new_status_word_is_passed_on():
    assert find_members([{"url": A, "status": "Degraded"}])[A].status == "degraded"


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("HTTP://GPU01:8123/", A),
        ("http://[FD00:0::1]:1", "http://[fd00::1]:1"),
        ("http://gpu01", None),
        ("http://gpu01:99999", None),
        ("http://gpu01:8123/metrics", None),
        ("http://gpu01&group=x:1", None),
        ("http://fd00::1:8123", None),
    ],
)
def test_canonical_url(text, url):
    assert canonical_url(text) == url
