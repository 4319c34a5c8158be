"""The shipped AWX objects, and what AWX 24 makes of them at a launch: answers, credentials and slices."""

import json
import os
import tempfile
from types import SimpleNamespace

import yaml
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tests.lab.core import ROOT

FILE = ROOT / "awx/configuration.yml"
PROJECT = ROOT / "awx/project"
DATA = yaml.safe_load(FILE.read_text())
TEMPLATES = {template["playbook"].removesuffix(".yml"): template for template in DATA["job_templates"]}
CREDENTIAL_TYPES = {kind["name"]: kind for kind in DATA["credential_types"]}
(WORKFLOW,) = DATA["workflow_job_templates"]


def questions(template):
    return template["related"]["survey_spec"]["spec"] if template["survey_enabled"] else []


def accepts(question, answer):
    if question["type"] == "multiplechoice":
        return answer in question["choices"]
    if question["type"] == "multiselect":
        return isinstance(answer, list) and set(answer) <= set(question["choices"])
    assert question["type"] in ("text", "textarea")
    return isinstance(answer, str) and question["min"] <= len(answer) <= question["max"]


def extra_vars(template, answers):
    """The template's variables, under the survey's valid defaults, under the answers."""
    asked = {question["variable"]: question for question in questions(template)}
    assert {name for name, question in asked.items() if question["required"]} <= set(answers) <= set(asked)
    assert all(accepts(asked[name], answer) for name, answer in answers.items())
    defaults = {name: q["default"] for name, q in asked.items() if accepts(q, q.get("default"))}
    return {**json.loads(template.get("extra_vars", "{}")), **defaults, **answers}


def inject(kind, inputs, folder):
    """A credential's environment and extra variables. A blank input is undefined, and the file is always written."""
    injectors = CREDENTIAL_TYPES[kind]["injectors"]
    handle, path = tempfile.mkstemp(dir=folder)
    names = {**{name: value for name, value in inputs.items() if value}, "tower": SimpleNamespace(filename=path)}

    def render(text):
        return ImmutableSandboxedEnvironment().from_string(text).render(names)

    with os.fdopen(handle, "w") as file:
        file.write(render(injectors["file"]["template"]))
    return tuple({k: render(text) for k, text in injectors.get(part, {}).items()} for part in ("env", "extra_vars"))


def slice_of(inventory, number, count):
    """Every count-th host by name, and every group with its variables. `inventory` is ansible-inventory's export."""
    groups = {name: group for name, group in inventory.items() if name != "_meta"}
    hosts = sorted({host for group in groups.values() for host in group.get("hosts", [])})[number - 1 :: count]
    return {
        **{
            name: {**group, "hosts": [host for host in group.get("hosts", []) if host in hosts]}
            for name, group in groups.items()
        },
        "_meta": {"hostvars": {host: inventory["_meta"]["hostvars"].get(host, {}) for host in hosts}},
    }
