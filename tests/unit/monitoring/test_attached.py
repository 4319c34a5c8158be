import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import attached
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values import settings

ALERTING = {"alerting": {"alertmanagers": [{"name": "a"}]}}


def prometheus(namespace="theirs", **spec):
    return {"metadata": {"namespace": namespace, "name": "main"}, "spec": spec}


def refuse(found, **options):
    attached.refuse_settings(found, {**dict.fromkeys(settings.OPTIONS), **options})


@pytest.mark.parametrize(
    "options",
    [
        {"retention": "90d"},
        {"alert_receivers": [{"url": "SYNTHETIC"}]},
        {"remote_write": [{"token": "SYNTHETIC"}]},
        {"values": {"a": "SYNTHETIC"}},
        {"grafana_password": "SYNTHETIC"},
        {"shards": 2},
    ],
)
def test_what_cannot_be_applied_is_refused_by_name(options):
    with pytest.raises(InvalidInput, match=f"monitoring_{next(iter(options))}") as refusal:
        refuse(prometheus(retention="10d", **ALERTING), **options)
    assert "SYNTHETIC" not in str(refusal.value)


def test_only_what_would_be_dropped_is_named():
    harmless = {"retention": "2w", "shards": 1, "alert_receivers": [], "storage_class": "fast", "node_exporter": False}
    with pytest.raises(InvalidInput, match=r"applied: values \(monitoring_values\)\. "):
        refuse(prometheus(retention="14d"), **harmless, values={"a": 1})


def test_a_missing_alertmanager_is_told_with_its_remedy():
    assert attached.warnings(prometheus(**ALERTING)) == []
    assert "DPF" not in attached.warnings(prometheus())[0]
    assert "helmfile" in attached.warnings(prometheus("dpf-operator-system"))[0]
