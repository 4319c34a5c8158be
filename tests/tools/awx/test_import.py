"""The documented command, with the real importer. That drops unknown fields and unknown links without a word."""

import copy
import os
import re
import subprocess

from tests import awx
from tests.lab.core import ROOT
from tests.tools.awx.api import COLLECTIONS, LINKS, Store, serving


def load(url):
    (command,) = re.findall(r"^awx import .*", (ROOT / "docs/awx.md").read_text(), re.MULTILINE)
    env = {**os.environ, "CONTROLLER_HOST": url, "CONTROLLER_OAUTH_TOKEN": "synthetic", "NO_PROXY": "127.0.0.1"}
    subprocess.run(["sh", "-c", command], cwd=awx.FILE.parent, env=env, timeout=120, check=True)


def test_every_field_arrives_and_a_second_load_adds_nothing():
    store = Store()
    organization = store.save("organizations", {"name": "Default"})["id"]
    machine = store.save("credential_types", {"name": "Machine", "kind": "ssh"})["id"]
    login = store.save(
        "credentials", {"name": "Fabric hosts", "organization": organization, "credential_type": machine}
    )
    with serving(store) as url:
        load(url)
        first = copy.deepcopy(vars(store))
        load(url)
    assert vars(store) == first

    nodes = awx.WORKFLOW["related"]["workflow_nodes"]
    shipped = {
        **awx.DATA,
        "inventories": awx.DATA["inventory"],
        "workflow_job_template_nodes": nodes,
        "schedules": awx.TEMPLATES["drift"]["related"]["schedules"],
    }
    for collection in COLLECTIONS:
        for asset in shipped.get(collection, []):
            key = "name" if "name" in asset else "identifier"
            (stored,) = (item for item in store.of(collection) if item[key] == asset[key])
            for field in asset.keys() - {"natural_key", "related"}:
                if field in LINKS:
                    assert store.objects[stored[field]]["name"] == asset[field]["name"]
                else:
                    assert stored[field] == asset[field]
            for part in asset.get("related", {}).keys() & {"survey_spec", "create_approval_template"}:
                assert store.documents[stored["id"], part] == asset["related"][part]

    assert [store.attached[item["id"], "credentials"] for item in store.of("job_templates")] == [[login["id"]]] * 12
    steps = {
        store.objects[number]["identifier"]: [store.objects[each]["identifier"] for each in following]
        for (number, part), following in store.attached.items()
        if part == "success_nodes"
    }
    assert steps == {"check": ["approve"], "approve": ["apply"], "apply": ["verify"]}
