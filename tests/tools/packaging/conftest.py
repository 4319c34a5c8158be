import hashlib
import platform
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from tests.tools.packaging.programs import call


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    call("ansible-galaxy", "collection", "build", "--output-path", folder)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture(scope="session")
def helm(tmp_path_factory):
    """A real Helm, laid out as its releases are."""
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    archive = tmp_path_factory.mktemp("helm") / f"helm-v3.19.0-linux-{architecture}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=0, dereference=True) as packed:
        packed.add(shutil.which("helm"), f"linux-{architecture}/helm")
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    return SimpleNamespace(archive=archive, sha256=checksum, argument=f"HELM_SHA256_{architecture.upper()}")
