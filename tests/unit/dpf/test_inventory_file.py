import json

import pytest
from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import inventory_loader

PLUGIN = "aifabric.telemetry.dpus"


@pytest.mark.parametrize("option", ["api_key", "password"])
def test_a_secret_that_yaml_read_as_a_list_is_refused_unquoted(tmp_path, option):
    path = tmp_path / "site.dpus.yml"
    path.write_text(json.dumps({"plugin": PLUGIN, option: ["MARKER"]}))
    with pytest.raises(AnsibleError, match=f"{option} is not text") as caught:
        inventory_loader.get(PLUGIN).parse(InventoryData(), DataLoader(), str(path))
    assert "MARKER" not in str(caught.value)
