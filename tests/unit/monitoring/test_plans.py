import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import NotYet
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring import selection
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import availability


@pytest.mark.parametrize(("status", "generation", "cause"), [("True", 1, "current generation"), ("False", 2, "no PVC")])
def test_an_old_or_false_available_is_not_success(status, generation, cause):
    condition = {"type": "Available", "status": status, "observedGeneration": generation, "message": "no PVC"}
    with pytest.raises(NotYet, match=cause):
        availability.require_available(
            {"metadata": {"name": "p", "generation": 2}, "status": {"conditions": [condition]}}
        )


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
