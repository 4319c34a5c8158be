"""Holds each question to the roles. An option that takes survey answers is `raw` in its argument spec, because Ansible
would refuse a blank, so its true type and choices are those that the role gives to the filter `answer`."""

import ast
import re
from collections import defaultdict

import pytest
import yaml

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.kinds import answer
from tests import awx
from tests.lab.core import ROOT

QUESTIONS = {
    f"{template['name']}: {question['variable']}": question
    for template in (*awx.TEMPLATES.values(), awx.WORKFLOW)
    for question in awx.questions(template)
}
QUESTION_TYPES = {
    "bool": {"multiplechoice"},
    "int": {"multiplechoice"},
    "list": {"multiselect", "textarea"},
    "hosts": {"textarea"},
    "batches": {"text"},
    "raw": {"text", "textarea", "multiselect"},
    "text": {"text", "textarea", "multiplechoice"},
}
each_question = pytest.mark.parametrize("question", QUESTIONS.values(), ids=list(QUESTIONS))


@pytest.fixture(scope="module")
def options():
    found = defaultdict(list)
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        for entry in yaml.load(path.read_text(), yaml.CSafeLoader)["argument_specs"].values():
            for name, option in entry.get("options", {}).items():
                found[name].append(option)
    return found


@pytest.fixture(scope="module")
def readings():
    """For each variable, the arguments of the roles' calls of `answer`."""
    found, asked = defaultdict(list), {question["variable"] for question in QUESTIONS.values()}
    for path in (*ROOT.glob("roles/**/*.yml"), *ROOT.glob("playbooks/**/*.yml")):
        for text, name in re.findall(r"\.(answer\('(\w+)'[^()]*\))", path.read_text()):
            if name not in asked:
                continue
            call = ast.parse(text, mode="eval").body
            kind = call.args[1].value if len(call.args) > 1 else "text"
            choices = [ast.literal_eval(word.value) for word in call.keywords if word.arg == "choices"]
            found[name].append({"kind": kind, "choices": choices[0] if choices else []})
    return found


@each_question
def test_a_question_fits_its_variable(question, options, readings):
    name, offered = question["variable"], question.get("choices", [])
    assert options[name], f"no role has the option {name}"
    for option in options[name]:
        assert option["type"] in ("raw", "str")
        assert question["required"] or not option.get("required")
        assert offered == option.get("choices", offered)
        if isinstance(option.get("default"), bool):
            assert offered == ["false", "true"]
    for reading in readings[name]:
        assert question["type"] in QUESTION_TYPES[reading["kind"]]
    if offered:
        (allowed,) = {tuple(r["choices"] or (False, True)) for r in readings[name] if r["kind"] != "raw"}
        reading = next(r for r in readings[name] if r["kind"] != "raw")
        if question["type"] == "multiselect":
            assert answer(offered, name, **reading) == list(allowed)
        else:
            assert [answer(choice, name, **reading) for choice in offered] == list(allowed)
    else:
        assert not any(reading["choices"] for reading in readings[name])


@each_question
def test_an_open_question_leaves_the_inventory_and_the_roles_default_in_force(question):
    assert "default" not in question
    assert not any(awx.accepts(question, blank) for blank in ("", None))


@pytest.mark.parametrize("template", [*awx.TEMPLATES.values(), awx.WORKFLOW], ids=lambda template: template["name"])
def test_awx_would_take_the_survey(template):
    assert template["survey_enabled"] == ("survey_spec" in template["related"])
    if template["survey_enabled"]:
        survey = template["related"]["survey_spec"]
        assert {key: type(value) for key, value in survey.items()} == {"name": str, "description": str, "spec": list}
        assert 0 < len(survey["spec"]) == len({question["variable"] for question in survey["spec"]})
        for question in survey["spec"]:
            assert [type(question[key]) for key in ("type", "question_name", "required")] == [str, str, bool]
            assert all(isinstance(choice, str) for choice in question.get("choices", []))
