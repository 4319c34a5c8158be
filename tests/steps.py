"""The roles' steps in a test's own process: an inventory as plain data, in place of Ansible's."""

import yaml

from ansible_collections.aifabric.telemetry.plugins.plugin_utils.settings.resolver import Inventory, Settings
from tests.lab.core import ROOT

ROLE_DEFAULTS = {
    name: value
    for path in ROOT.glob("roles/*/defaults/main.yml")
    for name, value in yaml.safe_load(path.read_text()).items()
}


def inventory(hosts, groups=None):
    """`hosts` has each host's variables."""
    groups = {"all": list(hosts), **(groups or {})}
    hostvars = {
        host: {**own, "group_names": [group for group, members in groups.items() if host in members]}
        for host, own in hosts.items()
    }
    return Inventory(groups, hostvars)


def settings(host="gpu01", groups=None, others=None, play=None, **own):
    """As a task sees them: over the roles' defaults, and under what the play sets."""
    found = inventory({**(others or {}), host: own}, groups)
    return Settings(host, {**ROLE_DEFAULTS, **found.variables(host), **(play or {})}, found)
