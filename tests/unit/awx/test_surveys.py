"""Holds each question to the variable that it sets."""

import pytest

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.kinds import typed
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.specs import VARIABLES
from tests import awx

QUESTIONS = {
    f"{template['name']}: {question['variable']}": question
    for template in (*awx.TEMPLATES.values(), awx.WORKFLOW)
    for question in awx.questions(template)
}
QUESTION_TYPES = {
    "bool": {"multiplechoice"},
    "int": {"multiplechoice"},
    "list": {"multiselect", "textarea", "text"},
    "raw": {"text", "textarea"},
    "str": {"text", "textarea", "multiplechoice"},
}
each_question = pytest.mark.parametrize("question", QUESTIONS.values(), ids=list(QUESTIONS))


@each_question
def test_a_question_fits_its_variable(question):
    name, offered = question["variable"], question.get("choices", [])
    option = VARIABLES[name]
    assert question["type"] in QUESTION_TYPES[option["type"]]
    allowed = [False, True] if option["type"] == "bool" else option.get("choices", [])
    if question["type"] == "multiselect":
        assert typed(offered, name, option) == allowed
    else:
        assert [typed(choice, name, option) for choice in offered] == allowed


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
