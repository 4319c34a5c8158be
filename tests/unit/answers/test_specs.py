"""A role's argument check sees an answer before the filter does."""

import re

from tests import answers
from tests.lab.core import ROOT

SOURCES = [*(ROOT / "playbooks").rglob("*.yml"), *(ROOT / "roles").glob("*/[tv]a[sr]*/*.yml")]
OPTIONS = [item for role in answers.ROLES for item in answers.options(role)]
SET_BY_ROLES = {"utm_members_forecast"}


def test_every_answer_is_specified_and_no_spec_refuses_a_form_of_it():
    answered = answers.kinds(*SOURCES).keys() - SET_BY_ROLES
    assert {"telemetry_purge_data", "ufm_telemetry_sample_rate"} <= answered <= dict(OPTIONS).keys()
    strict = {name for name, option in OPTIONS if option["type"] not in ("raw", "str", "path") or "choices" in option}
    assert answered & strict == set()


def test_every_switch_is_read_as_an_answer():
    switches = {name for name, option in OPTIONS if option["type"] == "bool" or isinstance(option.get("default"), bool)}
    assert switches <= {name for name, kind in answers.kinds(*SOURCES).items() if kind == "bool"}
    assert [path for path in SOURCES if re.search(r"\| bool\b", path.read_text())] == []


def test_every_shared_variable_that_is_read_is_specified():
    read = {name for path in SOURCES for name in re.findall(r"(?<![\w/.])telemetry_\w+", path.read_text())}
    assert "telemetry_remove" in read
    assert read - {"telemetry_health"} <= dict(OPTIONS).keys()
