"""Every alert is complete: labelled, explained, documented and tested."""

import functools
import re

import pytest

from content import alert_tables, check
from plugins.module_utils.monitoring.library import read_yaml

PAGE = alert_tables.PAGE
every_alert = pytest.mark.parametrize("rule", alert_tables.alerts(), ids=lambda rule: rule["alert"])


@functools.cache
def expected_to_fire():
    """The alerts that a promtool test expects, by name or as a result of a query for the firing ones."""
    names = set()
    for path in check.TESTS.glob("*.yml"):
        for case in read_yaml(path)["tests"]:
            names |= {test["alertname"] for test in case.get("alert_rule_test", []) if test.get("exp_alerts")}
            for test in case.get("promql_expr_test", []):
                if 'alertstate="firing"' in test["expr"]:
                    for sample in test.get("exp_samples") or []:
                        names.update(re.findall(r'alertname="(\w+)"', sample["labels"]))
    return names


@every_alert
def test_has_a_severity_and_says_what_to_look_at(rule):
    assert re.fullmatch(r"Aifabric[A-Z]\w+", rule["alert"])
    assert rule["labels"]["severity"] in ("critical", "warning")
    assert "{{" in rule["annotations"]["summary"]
    assert rule["annotations"]["description"].strip()


@every_alert
def test_links_to_its_own_runbook_section(rule):
    link = re.fullmatch(r"\$\{runbook_base\}/([\w-]+\.md)#(\w+)", rule["annotations"]["runbook_url"])
    assert link
    assert link[2] == rule["alert"].lower()
    runbook = (PAGE.parent / "runbooks" / link[1]).read_text("utf-8")
    assert re.search(rf"^## {rule['alert']}\n+[^#\n]", runbook, re.MULTILINE)


@every_alert
def test_a_promtool_test_expects_it_to_fire(rule):
    assert rule["alert"] in expected_to_fire()


@every_alert
def test_the_page_says_what_it_means(rule):
    assert re.search(rf"^\| \[{rule['alert']}\].*[^\s|] \|$", PAGE.read_text("utf-8"), re.MULTILINE)


def test_no_runbook_section_has_lost_its_alert():
    runbooks = "\n".join(path.read_text("utf-8") for path in PAGE.parent.glob("runbooks/*.md"))
    sections = re.findall(r"^## (Aifabric\w+)$", runbooks, re.MULTILINE)
    assert sorted(sections) == sorted({rule["alert"] for rule in alert_tables.alerts()})


def test_the_tables_match_the_rules_and_parameters():
    page = PAGE.read_text("utf-8")
    assert page == alert_tables.with_current_tables(page), "Run python -m content.alert_tables."
