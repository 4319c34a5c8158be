"""The argument specifications, the roles' defaults and the code agree."""

import re

import pytest
import yaml

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.kinds import typed
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.specs import VARIABLES
from tests.lab.core import ROOT
from tests.steps import ROLE_DEFAULTS

PUBLIC_NAME = r"(?<![\w/.])(?:telemetry|ufm_telemetry|utm|dts|monitoring|netris_dpu|health)_\w+"
SPECS = {
    path.parts[-3]: yaml.safe_load(path.read_text())["argument_specs"]
    for path in ROOT.glob("roles/*/meta/argument_specs.yml")
}


def test_each_variable_is_specified_once_and_its_default_has_its_type():
    assert sum(len(spec["variables"]["options"]) for spec in SPECS.values()) == len(VARIABLES)
    defaults = {name: option["default"] for name, option in VARIABLES.items() if "default" in option}
    assert {name: typed(value, name, VARIABLES[name]) for name, value in defaults.items()} == defaults


def test_the_roles_defaults_are_those_specified():
    own = [item for role, spec in SPECS.items() if role != "common" for item in spec["variables"]["options"].items()]
    assert {name: option["default"] for name, option in own if "default" in option} == ROLE_DEFAULTS


@pytest.mark.parametrize("role", SPECS)
def test_an_entry_point_has_a_task_file_and_no_option_for_which_ansible_would_refuse_a_blank(role):
    for entry, spec in SPECS[role].items():
        assert (ROOT / f"roles/{role}/tasks/{entry}.yml").exists() == ("options" not in spec) == (entry != "variables")


def test_no_task_reads_a_variable_past_the_resolver():
    text = "\n".join(path.read_text() for path in (*ROOT.glob("roles/*/tasks/*.yml"), *ROOT.glob("playbooks/**/*.yml")))
    code = re.sub(r"'[^']*'", "", " ".join(re.findall(r"(?:when:|{{).*", text)))
    assert "ansible_check_mode" in code
    assert VARIABLES.keys().isdisjoint(re.findall(PUBLIC_NAME, code))


def test_every_variable_that_the_code_names_is_specified():
    code = "".join(
        path.read_text() for path in ROOT.glob("plugins/plugin_utils/**/*.py") if path.parent.name != "content"
    )
    named = set(re.findall(r'(?:settings\[|\.given\(|\.required\(|\.file\()"(\w+)"', code))
    named |= {
        prefix + name
        for prefix, names in re.findall(r'\.options\(\s*"(\w+)",\s*"([\w ]+)"', code)
        for name in names.split()
    }
    assert {"telemetry_purge_data", "netris_dpu_move"} <= named <= VARIABLES.keys()
