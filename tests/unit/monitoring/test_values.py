import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils import secrets
from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.objects import Stack
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.chart_values import (
    chart_values,
    merge,
    same,
)
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.settings import Settings
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.values.settings import (
    given as given_settings,
)

STACK = Stack("n", "r")
keys = st.sampled_from(["grafana", "prometheus", "service", "type", "password", "x"])
leaves = st.none() | st.booleans() | st.integers(-9, 9) | st.text(max_size=4)
trees = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner), max_leaves=8)
mappings = st.dictionaries(keys, trees)


def paths(tree, path=()):
    if not isinstance(tree, dict):
        return {path: tree}
    return {found: leaf for key, item in tree.items() for found, leaf in paths(item, (*path, key)).items()}


@given(mappings)
def test_the_user_wins_and_our_other_values_stay(overrides):
    ours = chart_values(Settings(), {}, STACK)
    merged = chart_values(Settings(), overrides, STACK)
    assert paths(overrides).items() <= paths(merged).items()
    assert merged["alertmanager"] == ours["alertmanager"]
    assert merge(merged, overrides) == merged
    assert same(merged, json.loads(json.dumps(merged), parse_int=float))


def test_true_is_not_one():
    assert not same({"a": [1]}, {"a": [True]})


def test_an_empty_class_means_the_default_class():
    assert "storageClassName" not in json.dumps(chart_values(Settings(storage_class=""), {}, STACK))


def test_a_password_of_the_user_is_not_overruled():
    assert "admin" not in chart_values(Settings(), {"grafana": {"adminPassword": "synthetic"}}, STACK)["grafana"]


@pytest.mark.parametrize("size", ["10", "10GB", "0Gi", "-1Gi"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InvalidInput, match="storage_size"):
        given_settings({"storage_size": size})


def test_our_own_values_show_in_full():
    ours = chart_values(Settings(), {}, STACK)
    assert secrets.masked(ours) == ours


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"retention": "10"}, "retention"),
        ({"retention": "0d"}, "retention"),
        ({"image_registry": "https://mirror.example"}, "without scheme"),
        ({"alertmanager_external_url": "alerts.example"}, "http or https"),
        ({"shards": 0}, "1 or more"),
        ({"shards": 2}, "global_query_url"),
        ({"global_query_url": "http://user:SYNTHETIC@query.example"}, "without a login"),
        ({"remote_write": [{"url": "store.example"}]}, "entry 1"),
        ({"remote_write": [{"url": "http://store.example", "password": "SYNTHETIC"}]}, "both username"),
        ({"remote_write": [{"url": "http://store.example", "token": "SYNTHETIC", "token_secret": "a"}]}, "one kind"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        chart_values(Settings(**given_settings(settings)), {}, STACK)
    assert "SYNTHETIC" not in str(refusal.value)


def test_shards_in_the_values_need_the_global_endpoint_too():
    sharded = {"prometheus": {"prometheusSpec": {"shards": 3}}}
    with pytest.raises(InvalidInput, match="3 shards"):
        chart_values(Settings(), sharded, STACK)
    values = chart_values(Settings(global_query_url="http://query.example"), sharded, STACK)
    assert values["grafana"]["sidecar"]["datasources"]["url"] == "http://query.example"


def test_receivers_do_not_silently_replace_the_users_configuration():
    with pytest.raises(InvalidInput, match="conflicts with Alertmanager's config"):
        chart_values(Settings(has_receivers=True), {"alertmanager": {"config": {"route": {}}}}, STACK)


def test_only_grafana_which_has_a_login_is_reachable_unless_the_user_asks():
    def types(**options):
        values = chart_values(Settings(**given_settings(options)), {}, STACK)
        return [values[server]["service"]["type"] for server in ("prometheus", "alertmanager", "grafana")]

    assert types() == ["ClusterIP", "ClusterIP", "NodePort"]
    assert types(service_type="LoadBalancer") == ["LoadBalancer"] * 3
