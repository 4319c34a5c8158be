"""What ansible-doc shows must be what the code does."""

import json
import subprocess

import pytest
import yaml

from tests.lab.core import ROOT
from tests.modules import argument_spec

KINDS = {"module": "modules", "lookup": "lookup", "filter": "filter", "inventory": "inventory"}


def names(kind):
    return sorted(path.stem for path in (ROOT / "plugins" / KINDS[kind]).glob("[!_]*.py"))


@pytest.fixture(scope="module")
def docs():
    def read(kind):
        command = ["ansible-doc", "--json", "-t", kind, *(f"aifabric.telemetry.{name}" for name in names(kind))]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=True)
        return {name.rpartition(".")[2]: doc for name, doc in json.loads(done.stdout).items()}

    return {kind: read(kind) for kind in KINDS}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in names(kind)])
def test_every_plugin_has_options_examples_and_returns(docs, kind, name):
    page = docs[kind][name]
    assert all(option["description"] for option in page["doc"]["options"].values())
    assert f"aifabric.telemetry.{name}" in page["examples"]
    assert yaml.safe_load(page["examples"])
    assert page["return"] or kind == "inventory"


def essentials(options, nested):
    return {
        name: (
            *(option.get(key) for key in ("default", "elements")),
            option.get("type", "str"),
            option.get("required", False),
            sorted(option.get("choices", [])),
            sorted(option.get("aliases", [])),
            essentials(option.get(nested, {}), nested),
        )
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", names("module"))
def test_modules_document_their_real_options(docs, name):
    spec = argument_spec(name)
    real = json.loads(json.dumps(essentials(spec, "options")))
    assert json.loads(json.dumps(essentials(docs["module"][name]["doc"]["options"], "suboptions"))) == real


@pytest.mark.parametrize("scenario", sorted((ROOT / "molecule").glob("*/molecule.yml")), ids=lambda p: p.parent.name)
def test_every_verify_step_has_tests(scenario):
    """Molecule passes a step in which it finds none."""
    steps = [step.split() for step in yaml.safe_load(scenario.read_text())["scenario"]["test_sequence"]]
    folders = [(step[1:] or ["tests"])[0] for step in steps if step[0] == "verify"]
    assert folders
    assert all(list((scenario.parent / folder).glob("test_*.py")) for folder in folders)
