import os

import pytest

from tests.lab.netris import serving


@pytest.fixture(scope="session")
def netris_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("netris")) as server:
        yield server


@pytest.fixture
def netris(netris_server, monkeypatch):
    """An empty controller. tests/lab/netris/__init__.py says what it does."""
    for name in netris_server.environment.keys() & os.environ.keys():
        monkeypatch.delenv(name)
    return netris_server.reset()
