from dataclasses import replace

import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import NotYet, TelemetryError
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring import release, selection
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.chart import Chart
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.helm import Release
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.objects import Stack

DEPLOYED = Release("c", "1.0.0", 3, "deployed", {"a": 1.0}, ours=True)


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        ({}, []),
        ({"version": "v1.0.0"}, []),
        ({"version": "0.9.0"}, ["chart differs"]),
        ({"status": "failed"}, ["status is failed"]),
        ({"values": {"a": 1, "b": 2}}, ["values differ"]),
    ],
)
def test_reasons_to_deploy(change, reasons):
    seen = replace(DEPLOYED, **change)
    assert release.reasons_to_deploy(seen, Chart("c", "1.0.0"), {"a": 1}, has_prometheus=True) == reasons


@pytest.mark.parametrize(
    ("status", "revision", "command"),
    [("pending-install", 1, "uninstall r"), ("pending-upgrade", 3, "rollback r 2"), ("uninstalling", 3, "uninstall r")],
)
def test_an_unfinished_release_has_a_way_out(status, revision, command):
    with pytest.raises(TelemetryError, match=f"`helm {command} --namespace n`"):
        release.refuse_unfinished(replace(DEPLOYED, status=status, revision=revision), Stack("n", "r"))


@pytest.mark.parametrize(("status", "generation", "cause"), [("True", 1, "current generation"), ("False", 2, "no PVC")])
def test_an_old_or_false_available_is_not_success(status, generation, cause):
    condition = {"type": "Available", "status": status, "observedGeneration": generation, "message": "no PVC"}
    with pytest.raises(NotYet, match=cause):
        release.require_available({"metadata": {"name": "p", "generation": 2}, "status": {"conditions": [condition]}})


@pytest.mark.parametrize(
    ("operator", "key", "selected"),
    [
        ("In", "team", True),
        ("Exists", "team", True),
        ("NotIn", "team", True),
        ("NotIn", "ours", False),
        ("DoesNotExist", "ours", False),
    ],
)
def test_labels_satisfy_a_selector_where_they_can(operator, key, selected):
    rule = {"key": key, "operator": operator, **({"values": ["x"]} if operator.endswith("In") else {})}
    selector = {"matchLabels": {"release": "r"}, "matchExpressions": [rule]}
    assert selection.matches(selector, selection.labels_for(selector, {"ours": "x"})) == selected
