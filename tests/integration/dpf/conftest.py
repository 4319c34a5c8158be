import pytest

from tests.lab.cluster import Dpf
from tests.lab.cluster.api import kubeconfig
from tests.lab.core import Lab


@pytest.fixture(scope="module")
def lab():
    """Leaves the guide's cluster behind, as a new lab has it."""
    yield Lab.current()
    Dpf(Lab.current()).reset().seed()


@pytest.fixture
def dpf(lab, monkeypatch):
    """DPF with no objects, which modules and the lookup reach as admin."""
    monkeypatch.setenv("KUBECONFIG", str(kubeconfig(lab)))
    return Dpf(lab).reset()
