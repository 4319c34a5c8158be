"""The field list replaces the exporter's own, so whatever it lacks is silently missing from rules and dashboards."""

import csv
import json
import re

import pytest

from content.check import SOURCES
from content.dashboards import ALL

FIELD_LIST = SOURCES.root.parent / "roles/monitoring/files/dcgm-metrics.csv"
FIELD = re.compile(r"DCGM_(?:FI|EXP)_[A-Z0-9_]*[A-Z0-9]\b")


def rows():
    lines = FIELD_LIST.read_text().splitlines()
    return list(csv.reader((line for line in lines if line and not line.startswith("#")), skipinitialspace=True))


def named_in(document):
    return set(FIELD.findall(json.dumps(document)))


def test_each_field_is_listed_once_with_a_type_and_a_help_text():
    for name, kind, help_text in rows():
        assert FIELD.fullmatch(name)
        assert kind in {"gauge", "counter", "label"}
        assert help_text
    assert len({row[0] for row in rows()}) == len(rows())


@pytest.mark.parametrize(
    "documents",
    [
        pytest.param(lambda: [SOURCES.rule_file(name) for name in SOURCES.rule_names()], id="rules"),
        pytest.param(lambda: [build() for build in ALL.values()], id="dashboards"),
    ],
)
def test_every_field_in_use_is_listed(documents):
    used = named_in(documents())
    assert used
    assert used - {row[0] for row in rows()} == set()
