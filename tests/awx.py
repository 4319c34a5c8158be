"""The shipped AWX objects, and what AWX 24 makes of them at a launch: answers, credentials and slices."""

import json
import os
import subprocess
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
(SOURCE,) = DATA["inventory_sources"]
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


def unsafe_yaml(variables):
    """AWX lets no answer or credential be a template."""
    tags = {name: "!unsafe " if isinstance(value, (str, list, dict)) else "" for name, value in variables.items()}
    return "".join(f"{name}: {tags[name]}{json.dumps(value)}\n" for name, value in variables.items())


def import_inventory(folder, runner):
    """An update of the inventory source, in an image without the collection. `runner` stands for /runner."""
    (runner / "requirements_collections").symlink_to(os.environ["ANSIBLE_COLLECTIONS_PATH"])
    given = {**yaml.safe_load(SOURCE["source_vars"]), "ANSIBLE_COLLECTIONS_PATHS": "/runner/requirements_collections"}
    env = {name: value.replace("/runner", str(runner)) for name, value in given.items()}
    env |= {"PATH": os.environ["PATH"], "HOME": str(runner), "LANG": "C.UTF-8"}
    command = ["ansible-inventory", "--list", "--export", "-i", folder]
    done = subprocess.run(
        command, cwd=runner, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=60, check=True
    )
    return json.loads(done.stdout)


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
