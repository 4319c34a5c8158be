"""DPUs' names, the limit of the SRV job and a fleet of 5,000, as the real Prometheus and CoreDNS see them."""

import socket
import time
from unittest import mock

import dns.flags
import dns.message
import pytest

from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import NotYet
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.prometheus import freshness
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.prometheus.client import Prometheus, at_url
from ansible_collections.aifabric.telemetry.plugins.module_utils.monitoring.scrape import srv_limit
from tests.lab.cluster import DNS_ADDRESS, DTS_PORTS, Dpf
from tests.lab.cluster.api import audit_mark, writes
from tests.lab.core import eventually
from tests.modules import fail, run

MB = 2**20


@pytest.fixture(scope="module")
def dpf(lab, stack):
    """Two DPUs in each host, with and without host names."""
    dpf = Dpf(lab).reset().seed(dpus=2, dpus_per_host=2, config_ports=DTS_PORTS)
    dpf.add_deployment("b", key="telemetry", dpus=4, dpus_per_host=2, hostnames=False, config_ports=DTS_PORTS)
    run("monitoring_stack", **stack)
    yield dpf
    dpf.reset().seed()


def scrape(login, **options):
    return run("monitoring_content", **login, dts_services=run("dts_info", **login)["services"], **options)


def instance_name(dpu):
    return dpu["address"].replace(".", "-") if dpu["owner"] == "b" else dpu["name"]


def change_suffix(dpf):
    values = {"serviceConfiguration": {"helmChart": {"values": {"new": True}}}}
    dpf.api.patch(dpf.path("DPUServiceConfiguration", "dts"), {"spec": values})
    dpf.settle()


def recorded(monitoring):
    """A client, and the path and size of each reply that it has had."""
    real, replies = at_url(monitoring.url(), None, None, 60), []

    def get(path, params):
        reply = real.get(path, params)
        replies.append((path.rpartition("/")[2], len(reply.body)))
        return reply

    return Prometheus(real.source, get), replies


@pytest.mark.parametrize(("discovery", "instances"), [("srv", ".*svc.*"), ("endpointslice", "[0-9.:]+")])
def test_counters_carry_the_dpu_and_its_host(monitoring, login, dpf, discovery, instances):
    scrape(login, dts_discovery=discovery, dts_scrape_interval=1)

    def named():
        samples = monitoring.query(f'p0_eth_rx_bytes{{instance=~"{instances}"}}')
        return {tuple(map(sample["metric"].get, ("dpu_instance", "dpu", "host_node"))) for sample in samples}

    found = eventually(lambda: len(now := named()) == 6 and now, "each DPU's counters", 60, 0.5)
    assert found == {(instance_name(dpu), dpu["name"], dpu["host"]) for dpu in dpf.dpus()}
    assert len({host for _, _, host in found}) == 3


def test_a_dpu_added_later_is_named_with_no_run(monitoring, dpf):
    dpf.add_deployment("later", key="telemetry", dpus=1, hostnames=False, dpu_objects=False, config_ports=DTS_PORTS)
    (dpu,) = dpf.dpus("later")
    query = f'p0_eth_rx_bytes{{dpu="{dpu["name"]}",host_node="{dpu["host"]}"}}'
    assert len(eventually(lambda: monitoring.query(query), "the new DPU's counters", 60, 0.5)) == 1


def test_one_good_revision_makes_a_dpu_fresh(monitoring, login, dpf):
    old, names = dpf.service_name(), dpf.dpu_names("ovn-hbn")
    dpf.configure(retire=None)
    change_suffix(dpf)
    dpf.hold()
    dpf.api.patch(dpf.path("EndpointSlice", old), {"ports": [{"name": "httpserverport", "port": 1}]})

    def health():
        return sorted(t["health"] for t in monitoring.targets() if t["labels"].get("dpu_instance") in names)

    eventually(lambda: health() == ["down", "down", "up", "up"], "a dead and a live revision", 60, 0.5)
    assert run("monitoring_info", **login, expected_dpus=names, wait_timeout=20)["fresh_dpus"] == names


def test_a_fleet_without_the_usual_counter_is_searched_in_parts(monitoring, dpf, monkeypatch):
    monkeypatch.setattr(freshness, "_NAMED_IN_A_QUERY", 1)
    kind = freshness.Kind("DPU", "dts-metrics", "absent_counter", freshness.DPU.key, freshness.DPU.keys)
    names = sorted(instance_name(dpu) for dpu in dpf.dpus() if dpu["owner"] != "later")
    prometheus, replies = recorded(monitoring)
    assert freshness.examine(prometheus, prometheus.targets(), kind, names, 60) == (names, [])
    assert [path for path, _ in replies].count("query") == 4


def ask_over_tcp(name):
    """The size of the reply, its SRV records, and whether it is cut."""
    with socket.create_connection((DNS_ADDRESS, 53), timeout=10) as connection, connection.makefile("rb") as stream:
        connection.sendall(dns.message.make_query(name, "SRV").to_wire(prepend_length=True))
        wire = stream.read(int.from_bytes(stream.read(2), "big"))
    reply = dns.message.from_wire(wire)
    return len(wire), sum(map(len, reply.answer)), bool(reply.flags & dns.flags.TC)


@pytest.mark.parametrize("label", ["worker{:04}-0000-89-00", "a-dpu-node-with-a-long-name-{:04}-mt2400x00000"])
def test_the_srv_job_is_refused_from_the_first_dpu_that_dns_cuts(lab, login, dpf, label):
    dpf.hold()
    service = dpf.service_name("telemetry")
    srv_name = f"_httpserverport._tcp.{service}.{dpf.namespace}.svc.cluster.local"
    hosts = [f"{label.format(n)}.{srv_name.split('.', 2)[2]}" for n in range(1000)]
    most = next(n for n in range(1000) if srv_limit.reply_size(srv_name, hosts[: n + 1]) > srv_limit.MOST_BYTES)

    def publish(count):
        endpoints = [
            {"addresses": [f"198.18.{100 + n // 250}.{1 + n % 250}"], "hostname": label.format(n)} for n in range(count)
        ]
        dpf.api.patch(dpf.path("EndpointSlice", service), {"endpoints": endpoints})
        eventually(lambda: ask_over_tcp(srv_name)[1] == count, "the records", 30, 0.2)
        return {**login, "dts_services": run("dts_info", **login)["services"], "dts_discovery": "srv"}

    run("monitoring_content", **login, state="absent")
    job = publish(most)
    size = srv_limit.reply_size(srv_name, hosts[:most])
    assert ask_over_tcp(srv_name) == (size, most, False)
    with mock.patch("ansible.module_utils.basic.AnsibleModule.warn") as warn:
        run("monitoring_content", check=True, **job)
    assert f"{most} DPUs of {srv_name} takes {size} bytes" in str(warn.call_args_list)

    job, mark = publish(most + 1), audit_mark(lab)
    assert ask_over_tcp(srv_name)[2]
    assert f"{most + 1} DPUs of {srv_name}" in fail("monitoring_content", **job)["msg"]
    assert writes(lab, "admin", since=mark) == []


def test_5000_dpus_are_found_before_and_after_a_new_suffix(monitoring, login, dpf):
    dpf.reset()
    shared = {"configuration": "dts", "template": "dts", "config_ports": DTS_PORTS, "dpu_objects": False}
    for name in "abcde":
        dpf.add_deployment(name, dpus=1000, hostnames=name != "b", **shared)
    scrape(login, dts_scrape_interval=3600)
    expected = sorted((instance_name(dpu), dpu["host"]) for dpu in dpf.dpus())
    assert len(set(expected)) == 5000

    def wait_for_all():
        services = {service["metadata"]["name"] for service in dpf.services()}

        def found():
            targets = [target for target in monitoring.targets() if target["labels"]["job"] == "dts-metrics"]
            slices = {target["discoveredLabels"].get("__meta_kubernetes_endpointslice_name") for target in targets}
            labels = [target["labels"] for target in targets]
            return slices == services and sorted((it["dpu_instance"], it["host_node"]) for it in labels) == expected

        eventually(found, "5,000 targets", 120, 1)
        return services

    before = wait_for_all()
    change_suffix(dpf)
    after = wait_for_all()
    assert (len(before), len(after), before & after) == (5, 5, set())

    prometheus, replies = recorded(monitoring)
    names = [name for name, _ in expected]
    with pytest.raises(NotYet):
        freshness.hold_off(prometheus, {freshness.DPU: names}, 300, time.monotonic() + 600)
    assert {path for path, _ in replies} == {"query"}
    prometheus.targets()
    assert replies[-1][1] < 16 * MB

    late = fail("monitoring_info", **login, expected_dpus=names, wait_timeout=2)
    assert len(late["fresh_dpus"]) + len(late["not_fresh"]) == 5000
    assert "no_target" not in {problem["cause"] for problem in late["not_fresh"]}
    assert len(late["msg"]) < 5000
