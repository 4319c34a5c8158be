import pytest

from tests.lab.fixtures import fabric_runner, lab, notebook  # noqa: F401
from tests.lab.hosts import all_hosts

# These go on from what the converge step deployed. The files after them start with empty hosts.
STORIES = {"test_fleet.py", "test_upgrade.py"}


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in STORIES)


@pytest.fixture(scope="module")
def fabric(lab, request, tmp_path_factory):  # noqa: F811
    if request.path.name not in STORIES:
        for host in all_hosts(lab):
            host.reset()
    return fabric_runner(lab, tmp_path_factory)
