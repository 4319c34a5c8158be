import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput, NotYet
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.objects import Stack
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release import volumes
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.release.volumes import Storage, size_of
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.chart_values import chart_values
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.settings import Settings
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.settings import (
    given as given_settings,
)

sizes = st.builds("{}{}".format, st.integers(1, 40), st.sampled_from(["G", "Gi", ".5Gi"]))


def claim(asked, has=None, name="data"):
    return {
        "metadata": {"name": name},
        "spec": {"storageClassName": "local-path", "resources": {"requests": {"storage": asked}}},
        "status": {"phase": "Bound", "capacity": {"storage": has or asked}},
    }


def classes(expands):
    return [{"metadata": {"name": "local-path"}, "allowVolumeExpansion": expands}]


def plan(storage, spec=None, **settings):
    overrides = {"prometheus": {"prometheusSpec": spec or {}}}
    return volumes.plan(chart_values(Settings(**given_settings(settings)), overrides, Stack("n", "r")), storage)


def limit(todo):
    return todo.values["prometheus"]["prometheusSpec"].get("retentionSize")


@given(sizes, sizes, sizes, st.booleans())
def test_retention_fits_nothing_shrinks_and_the_next_run_has_no_work(asked, has, wanted, expands):
    def storage(live):
        return Storage({"prometheus": [live], "grafana": [live]}, {"grafana": claim(asked)}, classes(expands))

    todo = plan(storage(claim(asked, has)), storage_size=wanted)
    after = claim(wanted) if todo.grow else claim(asked, has)
    real = size_of(volumes.capacity(after))
    assert real >= size_of(has)
    assert size_of(volumes.requested(after)) >= size_of(asked)
    assert 0.79 * min(real, size_of(wanted)) < size_of(limit(todo)[:-1]) <= 0.8 * real
    assert (real < size_of(wanted)) == any("did not grow" in warning for warning in todo.warnings)
    assert size_of(todo.values["grafana"]["persistence"]["size"]) == size_of(asked)
    assert plan(storage(after), storage_size=wanted).values == todo.values
    assert not plan(storage(after), storage_size=wanted).grow


def test_the_limit_follows_a_size_in_the_values():
    own = {"storageSpec": {"volumeClaimTemplate": {"spec": {"resources": {"requests": {"storage": "100Gi"}}}}}}
    assert limit(plan(Storage(), own)) == "81920MiB"
    assert limit(plan(Storage(), {"storageSpec": None})) is None


@pytest.mark.parametrize("size", ["9GB", "10GiB", "1TB", "0B", "5Gi"])
def test_a_limit_beyond_the_real_volume_is_refused(size):
    storage = Storage({"prometheus": [claim("10Gi")]}, {}, classes(False))
    assert limit(plan(storage, {"retentionSize": "8.5GB"}, storage_size="2Ti")) == "8.5GB"
    with pytest.raises(InvalidInput, match="8192MiB"):
        plan(storage, {"retentionSize": size}, storage_size="2Ti")


def test_a_template_stays_when_its_replacement_would_delete_the_claims():
    storage = Storage({"prometheus": [claim("10Gi")]}, {"prometheus": claim("10Gi")}, classes(True))
    policy = {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}
    todo = plan(storage, policy, storage_size="20Gi", storage_class="fast")
    spec = todo.values["prometheus"]["prometheusSpec"]["storageSpec"]["volumeClaimTemplate"]["spec"]
    assert claim("10Gi")["spec"].items() <= spec.items()
    assert todo.grow == {"data": "20Gi"}
    assert "keeps its class" in todo.warnings[0]


def test_an_unfinished_expansion_quotes_its_condition():
    slow = claim("20Gi", "10Gi")
    slow["status"]["conditions"] = [{"type": "FileSystemResizePending", "message": "restart the pod"}]
    with pytest.raises(NotYet, match=r"10Gi of 20Gi .FileSystemResizePending restart the pod"):
        volumes.require_grown(slow, "data", "20Gi")


def test_one_servers_volume_does_not_size_anothers():
    todo = plan(Storage({"prometheus": [claim("50Gi")], "alertmanager": [claim("10Gi")]}, {}, classes(True)))
    assert not todo.grow
    assert (
        volumes.requested(todo.values["alertmanager"]["alertmanagerSpec"]["storage"]["volumeClaimTemplate"]) == "10Gi"
    )
