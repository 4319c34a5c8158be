"""The loop's order and its verdicts, with a runtime that only notes what it is asked."""

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.service import loop
from ansible_collections.aifabric.telemetry.plugins.module_utils.service.services import Step

STEPS = [Step("new", 1, None, "recreate", prove=True), Step("old", 2, None, "remove"), Step("same", 3, None, "none")]


class Noting(loop.Runtime):
    def __init__(self, root, failing=(), way_back="It works again.", check_mode=False):
        super().__init__({"data_root": str(root), "timeout": 1, "wait_timeout": 1}, check_mode=check_mode)
        self.calls, self.failing, self.way_back = [], failing, way_back

    def note(self, call):
        self.calls.append(call)
        if call in self.failing:
            raise TelemetryError(f"No {call}.")

    def _prepare(self, first):
        self.note("prepare")
        return first

    def _launch(self, step, plan):
        with loop.rolling_back(step.name, lambda: self.note("return") or self.way_back):
            self.note("launch")

    def _remove(self, step, plan):
        self.note("removal")

    def _finish(self, plan, failures):
        self.note("finish")

    def _report(self, plan, failures):
        return {"actions": [step.action for step in plan.steps], "rolled_back": loop.rolled_back(failures)}


def test_removals_come_after_launches(tmp_path):
    runtime = Noting(tmp_path)
    result = runtime.apply(loop.HostPlan(STEPS))
    assert runtime.calls == ["prepare", "launch", "removal", "finish"]
    assert (result["changed"], result["ready"], list(result["diff"]["after"])) == (True, True, ["new", "old"])


@pytest.mark.parametrize(("steps", "check_mode"), [(STEPS, True), (STEPS[2:], False)])
def test_check_mode_and_an_empty_plan_touch_nothing(tmp_path, steps, check_mode):
    runtime = Noting(tmp_path / "root", check_mode=check_mode)
    result = runtime.apply(loop.HostPlan(steps))
    assert (result["changed"], result["ready"]) == (check_mode, not check_mode)
    assert (runtime.calls, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize(
    ("failing", "way_back", "message", "rolled_back"),
    [
        (["launch"], "It works again.", "No launch.\nIt works again.", ["new"]),
        (["launch"], None, "No launch.", []),
        (["launch", "return"], None, "No launch.\nThe rollback of new failed too: No return.", []),
        (["launch", "finish"], None, "No launch.\nNo finish.", []),
    ],
)
def test_a_failed_launch_goes_back_and_prunes_nothing(tmp_path, failing, way_back, message, rolled_back):
    runtime = Noting(tmp_path, failing, way_back)
    with pytest.raises(TelemetryError) as caught:
        runtime.apply(loop.HostPlan(STEPS))
    result = caught.value.result
    assert (str(caught.value), result["rolled_back"], result["ready"]) == (message, rolled_back, False)
    assert result["actions"] == ["recreate", "keep", "none"]
    assert runtime.calls == ["prepare", "launch", "return", "finish"]
