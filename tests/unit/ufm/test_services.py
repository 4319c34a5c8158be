from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.containers import Container
from ansible_collections.aifabric.telemetry.plugins.module_utils.docker.images import Image
from ansible_collections.aifabric.telemetry.plugins.module_utils.service.ini import Setting
from ansible_collections.aifabric.telemetry.plugins.module_utils.service.record import Record
from ansible_collections.aifabric.telemetry.plugins.module_utils.service.services import Answer, Observed, Service, plan
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.ti.instances import TI
from ansible_collections.aifabric.telemetry.plugins.module_utils.ufm.utm.standalone import UTM

INI = "[ibdiagnet]\nrate=60\nother=1\n"
IMAGE = Image("ti:1", "sha256:1")
IDLE, SILENT = Answer("no samples", idle=True), Answer("refused")


def service(rate=60, stack=1, kind=TI):
    return Service(kind, "/data", "0.0.0.0", 8123, [Setting("rate", str(rate))], [], {"stack": stack}, Answer)


def deployed(wanted, image=IMAGE, state="running", **changes):
    text = wanted.edit(INI)
    container = Container("id", wanted.name, state, image.id, wanted.labels(text))
    return replace(Observed(container, text, Record(proven="id"), Answer() if state == "running" else None), **changes)


CASES = {
    "nothing there": (Observed(), "create", True),
    "only data there": (Observed(ini_text=INI), "create", True),
    "as wanted": (deployed(service()), "none", False),
    "a comment was added": (deployed(service(), ini_text=INI + "# note\n"), "none", False),
    "stopped": (deployed(service(), state="exited"), "start", True),
    "killed before the start": (deployed(service(), state="created"), "start", True),
    "crash loop": (deployed(service(), state="restarting"), "recreate", True),
    "killed after the edit": (deployed(service(30), ini_text=INI), "recreate", True),
    "killed after undoing an edit": (deployed(service(), record=Record(outdated="id")), "recreate", True),
    "edited by hand": (deployed(service(), ini_text=INI.replace("other=1", "other=2")), "recreate", True),
    "ini deleted": (deployed(service(), ini_text=None), "recreate", True),
    "killed before the proof": (deployed(service(), record=Record()), "none", True),
    "idle, never proven": (deployed(service(), answer=IDLE, record=Record(proven="older")), "none", True),
    "idle, once proven": (deployed(service(), answer=IDLE), "none", False),
    "silent, once proven": (deployed(service(), answer=SILENT), "none", True),
}


@pytest.mark.parametrize("case", CASES)
def test_plan(case):
    seen, action, prove = CASES[case]
    step = plan(service(), seen, IMAGE)
    assert (step.action, step.prove) == (action, prove)
    assert bool(step.warning) == (case == "idle, once proven")


def test_utm_is_not_recreated_for_an_edit_that_it_has_reloaded():
    utm = service(kind=UTM)
    assert plan(utm, deployed(utm, ini_text=INI.replace("other=1", "other=2")), IMAGE).action == "none"


STATES = st.tuples(*[st.integers(1, 2)] * 3)


@given(STATES, STATES, st.sampled_from([TI, UTM]))
def test_each_difference_is_one_reason_and_applying_leaves_none(old, new, kind):
    def wanted(state):
        return service(state[0], state[1], kind), Image("ti:1", f"sha256:{state[2]}")

    target, image = wanted(new)
    step = plan(target, deployed(*wanted(old)), image)
    assert len(step.reasons) == sum(before != after for before, after in zip(old, new))
    assert step.changes == (old != new) == (step.before != step.after)
    assert not plan(target, deployed(target, image), image).changes
