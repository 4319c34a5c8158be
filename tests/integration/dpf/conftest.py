import pytest
from ansible.module_utils.basic import AnsibleModule
from ansible.utils.display import Display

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


@pytest.fixture
def warned(monkeypatch):
    """Gives the warnings of modules and plugins since it was last called. Ansible itself would drop repeats."""
    seen = []
    for owner, method in ((AnsibleModule, "warn"), (Display, "warning")):
        monkeypatch.setattr(owner, method, lambda self, msg, **_: seen.append(msg))

    def take():
        text = "\n".join(seen)
        seen.clear()
        return text

    return take
