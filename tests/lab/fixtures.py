"""pytest fixtures for code that runs inside a lab."""

import shelve

import pytest

from tests.lab.core import Lab
from tests.lab.hosts import Host


@pytest.fixture(scope="session")
def lab():
    return Lab.current()


@pytest.fixture
def host(lab):
    """gpu01, empty before and after."""
    host = Host(lab, "gpu01")
    host.reset()
    yield host
    host.reset()


@pytest.fixture
def notebook(lab):
    """Carries observations from one step of a scenario to a later one."""
    with shelve.open(str(lab.directory / "notebook")) as book:
        yield book
