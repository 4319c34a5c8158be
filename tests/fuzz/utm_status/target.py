"""The input is the body of a /status reply."""

import json
from dataclasses import asdict

from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.fields import figures
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.status import (
    Unreadable,
    canonical_url,
    find_members,
)
from tests.fuzz.inputs import assert_showable

GONE = [{"url": "http://gone:1", "status": "Down"}]


def check(data):
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return
    try:
        members = find_members(document)
    except Unreadable as error:
        assert_showable(error, 2000)
        return
    assert json.dumps(document) == json.dumps(json.loads(data)), "the reply was changed"
    for url, member in members.items():
        assert url == canonical_url(url) == canonical_url(member.url)
        assert member.status == member.status.strip().lower() != ""
        found = asdict(figures(member))
        json.dumps(found, allow_nan=False)
        assert all(value >= 0 for value in found.values() if isinstance(value, (int, float)))
    rows = [{"url": member.url, "group": member.group, "status": member.status} for member in members.values()]
    assert find_members(rows) == members, "round trip through the shape that status_query is asked for"
    assert find_members({"events": GONE, "instances": rows}) == members, "an event counts as a member"
