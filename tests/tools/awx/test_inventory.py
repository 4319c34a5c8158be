"""An update of the inventory source, with the environment that AWX gives it."""

import shutil
import subprocess

import pytest

from tests import awx


def test_the_plugin_is_found_in_the_projects_own_collections(tmp_path):
    inventory = awx.import_inventory(awx.PROJECT / "inventory", tmp_path)
    assert inventory["ufm_telemetry"]["hosts"] == ["gpu01", "gpu02", "gpu03", "gpu04"]


def test_a_faulty_hostlist_fails_the_update(tmp_path, capfd):
    folder = shutil.copytree(awx.PROJECT / "inventory", tmp_path / "inventory")
    (folder / "hostlist.txt").write_text("gpu01:port:mlx5_0\n")
    with pytest.raises(subprocess.CalledProcessError):
        awx.import_inventory(folder, tmp_path)
    assert "'port' is not a number" in " ".join(capfd.readouterr().err.split())
