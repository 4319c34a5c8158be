"""Reads a dpus inventory file through Ansible's own manager, without a playbook."""

import json

import pytest
from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import inventory_loader


def source(folder, **settings):
    path = folder / "site.dpus.yml"
    path.write_text(json.dumps({"plugin": "aifabric.telemetry.dpus", **settings}))
    return path


def load(folder, **settings):
    return InventoryManager(DataLoader(), [str(source(folder, **settings))])


def failure(folder, **settings):
    """The message of a source that must fail, and leave its mark and no hosts."""
    inventory, plugin = InventoryData(), inventory_loader.get("aifabric.telemetry.dpus")
    with pytest.raises(AnsibleError) as caught:
        plugin.parse(inventory, DataLoader(), str(source(folder, **settings)))
    assert not inventory.hosts and not any(group.hosts for group in inventory.groups.values())
    assert inventory.groups["all"].vars["_telemetry_inventory_failed"]
    return str(caught.value)
