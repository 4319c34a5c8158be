"""The variables that roles and playbooks read through the filter `answer`."""

import functools
import re

import yaml

from tests.lab.core import ROOT

CALL = re.compile(r"answer\('(\w+)'(?:, '(\w+)')?")
ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())


def kinds(*paths):
    return {name: kind or "text" for path in paths for name, kind in CALL.findall(path.read_text())}


@functools.cache
def read(role, name):
    return yaml.load((ROOT / "roles" / role / name).read_text(), yaml.CSafeLoader)


def options(role):
    """(name, option) for each entry point that has it."""
    specs = read(role, "meta/argument_specs.yml")["argument_specs"]
    return [item for spec in specs.values() for item in spec["options"].items()]


def optional():
    """Every variable of the roles and playbooks that some entry point does without."""
    return sorted({name for role in ROLES for name, option in options(role) if not option.get("required")})
