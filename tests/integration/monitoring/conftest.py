import pytest

from tests.lab.cluster.api import kubeconfig
from tests.lab.monitoring import Monitoring, chart_archive


@pytest.fixture(scope="module")
def monitoring(lab):
    """Each file starts without a stack, and leaves none."""
    handle = Monitoring(lab)
    handle.reset()
    yield handle
    handle.reset()


@pytest.fixture(scope="module")
def login(lab, monitoring):
    return {"kubeconfig": kubeconfig(lab)}


@pytest.fixture(scope="module")
def stack(login):
    return {**login, "chart": chart_archive(), "wait_timeout": 60, "helm_timeout": 120}
