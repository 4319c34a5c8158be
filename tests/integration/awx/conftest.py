import json
import shutil

import pytest
import yaml

from tests import awx
from tests.integration.awx.jobs import Controller, mounted
from tests.lab import inventory
from tests.lab.fixtures import notebook  # noqa: F401


@pytest.fixture(scope="session")
def volume(tmp_path_factory):
    with mounted(tmp_path_factory.mktemp("volume"), "-t", "tmpfs", "tmpfs") as folder:
        yield folder


@pytest.fixture(scope="session")
def controller(lab, volume, tmp_path_factory):
    """The example project, read-only, with the lab's names and paths in its inventory."""
    project = shutil.copytree(awx.PROJECT, tmp_path_factory.mktemp("awx") / "project")
    text = (project / "inventory/site.yml").read_text()
    site = yaml.safe_load(text.replace("utm01", inventory.UTM_HOST).replace("/srv/aifabric", str(volume)))["all"]
    site["vars"].update(inventory.host_variables(lab), **inventory.cluster_variables(lab))
    site["vars"]["utm_wait_timeout"] = 300  # a slice may wait for one that installs the stack first
    del site["vars"]["telemetry_kubeconfig"]
    stack = site["children"]["monitoring_clusters"]["hosts"]["monitoring"]
    stack["monitoring_chart"] = site["vars"].pop("monitoring_chart")
    (project / "inventory/site.yml").write_text(json.dumps({"all": site}))
    (project / "inventory/hostlist.txt").write_text(inventory.HOSTLIST)
    with mounted(project, "--bind", "-o", "ro", project):
        with pytest.raises(OSError, match="Read-only"):
            (project / "probe").touch()
        hosts = awx.import_inventory(project / "inventory", tmp_path_factory.mktemp("runner"))
        yield Controller(lab, tmp_path_factory.mktemp("jobs"), project, hosts)
