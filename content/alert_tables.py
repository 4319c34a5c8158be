"""Rewrites the tables of docs/alerts.md from the rules and their parameters: python -m content.alert_tables."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from plugins.module_utils.monitoring.parameters import PLACEHOLDER

from .check import SOURCES

PAGE = SOURCES.root.parent / "docs" / "alerts.md"


def alerts() -> list[dict[str, Any]]:
    groups = [group for name in SOURCES.rule_names() for group in SOURCES.rule_file(name)["groups"]]
    return [rule for group in groups for rule in group["rules"] if "alert" in rule]


def with_current_tables(page: str) -> str:
    """The page with new rows in its two tables. What an alert means is kept, as it is written on the page."""
    meanings = dict(re.findall(r"^\| \[(\w+)\]\(.* \| (.*) \|$", page, re.MULTILINE))
    page = _with_rows(page, "Alert", (_alert_row(rule, meanings.get(rule["alert"], "")) for rule in alerts()))
    thresholds = (
        [f"`{name}`", f"`{parameter.text(parameter.default)}`", parameter.description, parameter.source]
        for name, parameter in SOURCES.parameters().items()
    )
    return _with_rows(page, "Threshold", thresholds)


def _alert_row(rule: dict[str, Any], meaning: str) -> list[str]:
    runbook = rule["annotations"]["runbook_url"].replace("${runbook_base}", "runbooks")
    wait = PLACEHOLDER.sub(r"`\1`", rule.get("for", "at once"))
    return [f"[{rule['alert']}]({runbook})", rule["labels"]["severity"], wait, meaning]


def _with_rows(page: str, heading: str, rows: Iterable[list[str]]) -> str:
    body = "".join(f"| {' | '.join(' '.join(cell.split()) for cell in row)} |\n" for row in rows)
    table = re.search(rf"^\| {heading} \|.*\n\|-.*\n((?:\|.*\n)*)", page, re.MULTILINE)
    if not table:
        raise ValueError(f"{PAGE} has no table whose first column is {heading}.")
    return page[: table.start(1)] + body + page[table.end(1) :]


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text("utf-8")), "utf-8")
