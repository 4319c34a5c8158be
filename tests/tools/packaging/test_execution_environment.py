"""No image is built. The context is ansible-builder's own, and our steps in its Containerfile run in a shell."""

import re
import shutil
import tarfile

import pytest

from tests.lab.core import ROOT
from tests.servers import canned
from tests.tools.packaging.programs import call, outside


@pytest.fixture(scope="module")
def context(tarball, helm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    with tarfile.open(tarball) as archive:
        archive.extract("execution-environment.yml", folder, filter="data")
    shutil.copy(tarball, folder)
    shutil.copy(helm.archive, folder)
    call("ansible-builder", "create", "--output-filename=Containerfile", cwd=folder, env=outside(folder))
    return folder / "context"


def run_step(context, word, cwd, succeed=True, **arguments):
    """The one RUN step with that word, under the ARGs' defaults."""
    text = (context / "Containerfile").read_text().replace("\\\n", "")
    defaults = {name: value.strip('"') for name, value in re.findall(r"^ARG (\w+)=(.*)", text, re.MULTILINE)}
    (step,) = (step for step in re.findall(r"^RUN (.*)", text, re.MULTILINE) if word in step)
    step = step.replace("/usr/share/ansible", str(cwd))
    return call("sh", "-c", step, cwd=cwd, succeed=succeed, env=outside(cwd, **{**defaults, **arguments}))


def test_the_collection_installs_and_declares_its_libraries(context, tmp_path):
    build = shutil.copytree(context / "_build", tmp_path / "build")
    run_step(context, "collection install", build)
    written = tmp_path / "pip.txt"
    call("ansible-builder", "introspect", build / "collections", f"--write-pip={written}", env=outside(tmp_path))
    found = {line.partition("#")[0].strip() for line in written.read_text().splitlines()} - {""}
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    assert found == {line for line in lines if not line.startswith(("#", "PyYAML"))}  # ansible-core brings that one


def test_helm_comes_from_beside_the_definition(context, helm, tmp_path):
    shutil.copytree(context / "_build/files", tmp_path / "files")
    with canned({}) as mirror:
        refusal = run_step(context, "sha256sum", tmp_path, succeed=False, HELM_URL=mirror.url)
        assert "did NOT match" in refusal
        assert not (tmp_path / "helm").exists()
        run_step(context, "sha256sum", tmp_path, HELM_URL=mirror.url, **{helm.argument: helm.sha256})
    assert mirror.paths == []
    assert call(tmp_path / "helm", "version") == call("helm", "version")


@pytest.mark.parametrize("genuine", [True, False])
def test_a_downloaded_helm_is_checked_too(context, helm, tmp_path, genuine):
    (tmp_path / "files").mkdir()
    pin = {helm.argument: helm.sha256} if genuine else {}
    with canned({f"/{helm.archive.name}": (200, lambda: [helm.archive.read_bytes()])}) as mirror:
        run_step(context, "sha256sum", tmp_path, succeed=genuine, HELM_URL=mirror.url, **pin)
    assert mirror.paths == [f"/{helm.archive.name}"]
    assert (tmp_path / "helm").exists() == genuine
