import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import InvalidInput
from ansible_collections.aifabric.telemetry.plugins.plugin_utils.rollout.routes import leaving_route, route


class Inventory:
    def __init__(self, host, groups=None, others=None, **variables):
        self.host, self.groups, self.hostvars = host, groups or {}, {**(others or {}), host: variables}

    def group(self, name):
        return self.groups.get(name, [])

    def variable(self, name, host=None):
        return self.hostvars.get(host or self.host, {}).get(name)


def find(*arguments, **variables):
    return route(Inventory(*arguments, **variables), [{"port": "8123", "hca": "a"}, {"port": 1, "action": "keep"}])


UTM = {"utm_hosts": ["utm01"]}


def test_defaults_come_from_the_groups_in_sight():
    found = find("gpu01", UTM, {"utm01": {"ansible_host": "fd00::1"}}, ansible_host="fd00::2")
    assert found["utm_url"] == "http://[fd00::1]:8888"
    assert found["members"] == [{"url": "http://[fd00::2]:8123", "group": None}]
    assert [ti["port"] for ti in found["scrape"]["instances"]] == [8123, 1]
    assert found["stack"] == found["prometheus"] == ""
    assert find("gpu01", UTM, {"utm01": {"utm_url": "https://u:1/"}})["utm_url"] == "https://u:1"


def test_a_slice_needs_only_its_own_variables():
    found = find("gpu01", utm_url="http://u:1", monitoring_kubeconfig="a")
    assert found["utm_url"] == "http://u:1"
    assert "" != found["stack"] == find("gpu02", monitoring_kubeconfig="a")["stack"]
    assert found["stack"] != find("gpu02", monitoring_kubeconfig="b")["stack"]
    by_url = find("gpu01", monitoring_prometheus_url="http://p")
    assert (bool(by_url["stack"]), bool(by_url["prometheus"])) == (False, True)


@pytest.mark.parametrize(
    ("groups", "variables", "target"),
    [
        ({"utm_hosts": ["localhost"]}, {}, "localhost:8123"),
        ({}, {"utm_url": "http://127.0.0.1:8888"}, "localhost:8123"),
        (UTM, {"ufm_telemetry_local_host": "head"}, "head:8123"),
        (UTM, {"ufm_telemetry_address": "192.0.2.1"}, "192.0.2.1:8123"),
    ],
)
def test_localhost(groups, variables, target):
    assert find("localhost", groups, **variables)["targets"] == [target]


@pytest.mark.parametrize(
    ("host", "groups", "variables", "remedy"),
    [
        ("localhost", UTM, {}, "ufm_telemetry_address"),
        ("localhost", {"monitoring_clusters": ["m"]}, {}, "ufm_telemetry_address"),
        ("localhost", {}, {"utm_url": "http://localhost:8888", "utm_api_host": "ufm"}, "ufm_telemetry_address"),
        ("tunnelled", {"utm_hosts": ["localhost"]}, {"ansible_host": "127.0.0.1"}, "ufm_telemetry_address"),
        ("gpu01", {}, {"ufm_telemetry_address": "a&group=b"}, "ufm_telemetry_address"),
        ("gpu01", {"utm_hosts": ["a", "b"]}, {}, "utm_url"),
        ("gpu01", {}, {"utm_mode": "external"}, "utm_url"),
    ],
)
def test_refusals(host, groups, variables, remedy):
    with pytest.raises(InvalidInput, match=remedy):
        find(host, groups, **variables)


def test_a_removal_leaves_the_unlisted_ti_its_member_its_target_and_its_pending_state():
    tis = [{"port": 8123, "hca": "a", "action": "keep"}, {"port": 8124, "hca": None, "action": "none"}]
    plan = {"instances": tis, "intents": {"8123": "running", "8124": "running"}}
    found = leaving_route(Inventory("gpu01", UTM), plan)
    assert found["members"] == [{"url": "http://gpu01:8124", "group": None, "state": "absent"}]
    assert found["scrape"]["instances"] == [{"address": "gpu01", "port": 8123, "hca": "a"}]
    assert (found["intents"], found["staying"]) == ({"8123": "running"}, ["gpu01:8123"])
    with pytest.raises(InvalidInput, match="runs on"):
        leaving_route(Inventory("gpu01", UTM), {**plan, "missed": ["It runs on."]})
