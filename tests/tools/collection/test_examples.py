import json
import re
import subprocess

import pytest

from tests.lab.core import ROOT

EXAMPLES = sorted(path for path in (ROOT / "inventory").iterdir() if path.is_dir())
GROUPS = {"ufm_telemetry", "utm_hosts", "dpf_clusters", "monitoring_clusters", "netris_controllers"}
OURS = re.compile(r"(ufm_telemetry|utm|dts|monitoring|netris_dpu|telemetry)_")


def read_by_the_collection():
    text = "".join(path.read_text() for folder in ("roles", "playbooks") for path in (ROOT / folder).rglob("*.yml"))
    return set(re.findall(r"\w+", text))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_example_inventories_load_and_set_only_real_variables(example):
    command = ["env", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=1", "ansible-inventory", "-i", example, "--list"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True)
    inventory = json.loads(done.stdout)
    assert GROUPS & set(inventory)
    used = {name for variables in inventory["_meta"]["hostvars"].values() for name in variables if OURS.match(name)}
    assert used
    assert used <= read_by_the_collection()
