"""The variables that roles and playbooks read through the filter `answer`."""

import re

import yaml

from tests.lab.core import ROOT

CALL = re.compile(r"answer\('(\w+)'(?:, '(\w+)')?")
ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())


def kinds(*paths):
    return {name: kind or "text" for path in paths for name, kind in CALL.findall(path.read_text())}


def read(role, name):
    return yaml.safe_load((ROOT / "roles" / role / name).read_text())


def options(role):
    """(name, option) for each entry point that has it."""
    specs = read(role, "meta/argument_specs.yml")["argument_specs"]
    return [item for spec in specs.values() for item in spec["options"].items()]
