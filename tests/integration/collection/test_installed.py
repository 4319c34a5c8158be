"""The collection as users get it: installed somewhere else, with the checkout out of sight."""

import shutil
import subprocess
import tarfile

import pytest

from tests.lab import inventory, observe
from tests.lab.cluster import Dpf
from tests.lab.core import ROOT
from tests.playbooks import play


def run(*command, cwd):
    return subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=300, check=True
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as a git repository, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test", cwd=folder)
    return folder


def run_site_from(source, lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", str(tmp_path / "collections"))
    monkeypatch.delenv("PYTHONPATH")
    run("ansible-galaxy", "collection", "install", source, cwd=tmp_path)
    result = play("site", inventory=lab.directory / "inventory")
    assert f"{tmp_path}/collections/ansible_collections/aifabric/telemetry/" in result.output
    assert observe.scraped(lab, "ufm-telemetry") == inventory.TIS
    assert observe.scraped(lab, "dts-metrics", "dpu_instance") == sorted(Dpf(lab).dpu_names())
    return result


def test_from_the_tarball(repository, lab, tmp_path, monkeypatch):
    run("ansible-galaxy", "collection", "build", "--output-path", tmp_path, cwd=repository)
    (tarball,) = tmp_path.glob("aifabric-telemetry-*.tar.gz")
    with tarfile.open(tarball) as archive:
        top = {name.split("/")[0] for name in archive.getnames()}
    assert {"requirements.txt", "inventory", "docs"} <= top
    assert not top & {"tests", "molecule", "build", ".git"}
    assert run_site_from(tarball, lab, tmp_path, monkeypatch).hosts("changed")


def test_from_git(repository, lab, tmp_path, monkeypatch):
    run_site_from(f"git+file://{repository}", lab, tmp_path, monkeypatch)
