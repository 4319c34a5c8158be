"""What the report concludes and draws, without a browser."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.health.report import findings, plots, text, verdict
from plugins.plugin_utils.health.report.page import render
from tests.tools.report import sites


def stop(health):
    sites.stop_container(health, 0)


def blind(health):
    sites.lose_sight(health, 1)


def lose_prometheus(health):
    health["services"][0]["state"], health["verdict"] = "fault", "faults"
    health["faults"].append({"chain": "prometheus", "subject": "monitoring"})


def lose_hca(health):
    stop(health)
    health["faults"][0]["link"] = "hca"


@pytest.mark.parametrize(
    ("changes", "headline", "fabric", "monitoring"),
    [
        ([], "Healthy", "ok", "ok"),
        ([sites.fire], "It is the fabric", "firing", "ok"),
        ([stop], "It is the monitoring", "ok", "fault"),
        ([stop, sites.fire], "Both", "firing", "fault"),
        ([blind], "Unknown", "ok", "unknown"),
        ([blind, sites.fire], "Fabric alerts are firing", "firing", "unknown"),
        ([lose_prometheus], "The monitoring has faults, and the fabric is in doubt", "unknown", "fault"),
        ([lose_hca], "The monitoring has faults, and the fabric is in doubt", "unknown", "fault"),
        ([lambda health: health.update(services=[])], "The monitoring is healthy", "unknown", "ok"),
        ([lambda health: health["services"].pop(1)], "The monitoring is healthy", "unknown", "ok"),
        ([lambda health: health.update(verdict="new")], "Unknown", "ok", "unknown"),
    ],
)
def test_the_fabric_or_the_monitoring(changes, headline, fabric, monitoring):
    health = sites.healthy()
    for change in changes:
        change(health)
    found = verdict.summarise(health)
    assert found.headline.startswith(headline)
    assert (found.fabric.state.name, found.monitoring.state.name) == (fabric, monitoring)


@pytest.mark.parametrize(
    ("address", "linked"),
    [
        ("https://docs.example/a?b=c#d", True),
        ("HTTP://[fd00::1]:8888", True),
        ("javascript:alert('http://a')", False),
        (" javascript:1\nhttp://a", False),
        ("data:text/html,a", False),
        ("file:///runbooks/fabric.md", False),
        ("//docs.example", False),
        ("docs/runbooks/fabric.md", False),
        ("http://", False),
    ],
)
def test_only_web_addresses_become_links(address, linked):
    health = sites.troubled()
    health["alerts"][0]["runbook"] = health["utm"][0]["url"] = health["services"][0]["name"] = address
    assert re.findall(r'<a [^>]*href="([^#"][^"]*)"', render(health)) == [address] * 3 * linked


def test_hidden_characters_are_spelled_out():
    health = sites.troubled()
    health["faults"][0]["command"] = "a\u202eb\x1b[0m\udc80é"
    assert "<pre>a\\u202eb\\u001b[0m\\udc80é</pre>".encode() in render(health).encode()


def test_a_result_stored_with_sorted_keys_gives_the_same_page():
    health = sites.troubled()
    assert render(json.loads(json.dumps(health, sort_keys=True))) == render(health)


def test_null_fields_show_as_nothing():
    health = sites.troubled()
    for key in ("faults", "unknown", "alerts", "hosts", "dpus", "utm", "services", "plots"):
        health[key][0] = dict.fromkeys(health[key][0])
    assert "None" not in render(health)


def test_the_widest_fault_and_the_gravest_alert_come_first():
    faults = [{"code": "a", "subject": "gpu10"}, {"code": "a", "subject": "gpu9"}, {"code": "b", "subject": "z"}]
    faults.append({"code": "c", "subject": "utm", "affects": ["gpu9", "gpu10"]})
    assert [fault.subject for fault in findings.faults({"faults": faults})] == ["utm", "gpu9", "z", "gpu10"]
    alerts = [{"name": "a", "severity": "warning"}, {"name": "b", "severity": "critical"}]
    assert [alert.name for alert in findings.alerts({"alerts": alerts})] == ["b", "a"]


def test_times_are_shown_in_utc():
    assert text.moment("2026-12-25T04:46:10.123456789+02:00").shown == "2026-12-25 02:46:10 UTC"
    assert text.moment("yesterday") == ("yesterday", "")


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [(999.9, "bytes/s", "1 kB/s"), (312.4e9, "bytes/s", "312 GB/s"), (1500, "errors/s", "1.5k errors/s")],
)
def test_quantities(value, unit, shown):
    assert plots.quantity(value, unit) == shown


def test_a_line_that_ended_has_no_latest_value():
    whole, ended = sites.series("whole", lambda _: 2), sites.series("ended", lambda _: 1)
    del ended["points"][30:]
    drawn = plots.draw({"unit": "bytes/s", "series": [ended, whole]})
    assert [(line.name, line.latest) for line in drawn.lines] == [("whole", "2 B/s"), ("ended", "no data")]


@given(st.lists(st.lists(st.tuples(st.integers(0, 2**32) | st.floats(), st.none() | st.floats())), max_size=7))
def test_any_series_stays_inside_the_frame(lines):
    drawn = plots.draw({"series": [{"points": points} for points in lines]})
    for line in drawn.lines:
        for x, y in re.findall(r"[ML](\S+) ([^MLh]+)", line.path):
            assert plots.FRAME.left <= float(x) <= plots.FRAME.right
            assert plots.FRAME.top <= float(y) <= plots.FRAME.bottom
