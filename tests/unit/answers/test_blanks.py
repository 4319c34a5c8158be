"""A blank or null means unset, for every variable: the argument check takes it, and no expression notices it."""

import functools
import re

import pytest
import yaml
from ansible import template
from ansible.errors import AnsibleError
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.dataloader import DataLoader

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.plain import plain
from tests import answers
from tests.lab.core import ROOT

BLANKS = ("", " \n", None)
CONDITIONS = ("when", "changed_when", "failed_when", "until", "that")
GROUPS = {"ufm_telemetry": ["gpu01"], "utm_hosts": ["services"], "monitoring_clusters": ["services"]}
UNKNOWN = object()
trusted = getattr(template, "trust_as_template", str)  # from ansible-core 2.19
each_variable = pytest.mark.parametrize("name", answers.optional())


def prepared(value):
    """Our lookups give back their options, so that nothing is asked or built."""
    if isinstance(value, dict):
        return {key: prepared(item) for key, item in value.items()}
    if isinstance(value, list):
        return [prepared(item) for item in value]
    return trusted(re.sub(r"(lookup|query)\('aifabric[^']*',?", "dict(", value)) if isinstance(value, str) else value


def texts(node, key=None):
    if isinstance(node, str):
        yield f"{{{{ {node} }}}}" if key in CONDITIONS else node
    elif isinstance(node, (dict, list)):
        for inner, item in node.items() if isinstance(node, dict) else ((key, item) for item in node):
            yield from texts(item, inner)


@functools.cache
def expressions():
    """(file, text, its Jinja without quoted words). Defaults are left out: they only hand a value on."""
    files = [*ROOT.glob("playbooks/**/*.yml"), *ROOT.glob("roles/*/vars/*.yml"), *ROOT.glob("roles/*/tasks/*.yml")]
    found = [(path, text) for path in files for text in texts(yaml.load(path.read_text(), yaml.CSafeLoader))]
    found += [(path, path.read_text()) for path in ROOT.glob("roles/*/templates/*")]
    return [
        (path.relative_to(ROOT), text, re.sub(r"'[^']*'", "''", " ".join(re.findall(r"{[{%].*?[%}]}", text, re.S))))
        for path, text in found
    ]


@functools.cache
def role_variables():
    files = [answers.read(role, f"{part}/main.yml") for part in ("defaults", "vars") for role in answers.ROLES]
    return prepared({name: value for file in files for name, value in file.items()})


def outcome(text, host, given):
    """On one host, when the inventory gives `given` to all."""
    variables = {
        **role_variables(),
        **given,
        "inventory_hostname": host,
        "groups": GROUPS,
        "group_names": [group for group, hosts in GROUPS.items() if host in hosts],
        "hostvars": {"gpu01": given, "services": given},
        "ansible_check_mode": False,
        "omit": "omitted",
    }
    try:
        return plain(template.Templar(DataLoader(), variables=variables).template(prepared(text)))
    except AnsibleError:
        return UNKNOWN


@each_variable
def test_the_argument_check_takes_a_blank(name):
    for option in (option for role in answers.ROLES for key, option in answers.options(role) if key == name):
        for blank in BLANKS:
            checked = ArgumentSpecValidator({name: {**option, "required": False}}).validate({name: blank})
            assert checked.error_messages == [], repr(blank)


@each_variable
def test_no_expression_tells_a_blank_from_no_answer(name):
    unanswered = re.compile(rf"\b{name}\b(?!=)(?!( \| default\(none\))?\s+\| aifabric\.telemetry\.answer\()")
    for path, text, code in expressions():
        if not re.search(rf"\b{name}\b", code):
            continue
        for host in ("gpu01", "services"):
            unset = outcome(text, host, {})
            if unset is UNKNOWN:  # it needs a task's result
                assert not unanswered.search(code), f"{path} must read it through the filter answer: {text}"
                continue
            for blank in BLANKS:
                assert outcome(text, host, {name: blank}) == unset, f"{path}, with {blank!r}: {text}"


def test_the_comparison_sees_a_variable_that_is_read_as_it_is():
    assert len([text for _, text, code in expressions() if "telemetry_data_root" in code]) > 1
    assert outcome("{{ utm_adopt }}", "gpu01", {"utm_adopt": ""}) != outcome("{{ utm_adopt }}", "gpu01", {})
    assert outcome("{{ _utm_timeout }}", "gpu01", {"utm_timeout": ""}) in (30, "30")
