"""Every variable's type, default and choices, from the roles' argument specifications.

They stand under the name `variables`, which is no entry point. Ansible checks an entry point's options by itself, and
would refuse a blank for a number.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

ROLES = Path(__file__).parents[3] / "roles"
# Read on import, which happens once in a run. A task's own process would read them again for each host.
VARIABLES: dict[str, dict[str, Any]] = {
    name: option
    for path in sorted(ROLES.glob("*/meta/argument_specs.yml"))
    for name, option in yaml_load(path.read_bytes())["argument_specs"]["variables"]["options"].items()
}
