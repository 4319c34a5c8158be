"""pytest fixtures for code that runs inside a lab."""

import shelve

import pytest

from tests.lab import inventory
from tests.lab.core import Lab
from tests.lab.hosts import Host, all_hosts
from tests.playbooks import play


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


@pytest.fixture(scope="module")
def fabric(lab, tmp_path_factory):
    """Runs a playbook on a hostlist of hosts that are empty at first, with UTM on gpu01 and no cluster."""
    for host in all_hosts(lab):
        host.reset()
    return fabric_runner(lab, tmp_path_factory)


def fabric_runner(lab, tmp_path_factory):
    def run(playbook, hostlist, *arguments, env=None, succeed=True, **variables):
        folder = inventory.write(
            lab, tmp_path_factory.mktemp("inventory"), cluster=False, hostlist=hostlist, **variables
        )
        return play(playbook, *arguments, inventory=folder, env=env, succeed=succeed)

    return run
