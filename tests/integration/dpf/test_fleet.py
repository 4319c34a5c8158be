"""Names, rollouts and large fleets, as dts_info, the lookup and the inventory see them."""

from tests import modules
from tests.integration.dpf.inventories import load
from tests.lab.cluster import DNS_ADDRESS, DTS_PORTS
from tests.lab.cluster.api import audit_mark, kubeconfig, requests_of
from tests.lab.core import eventually
from tests.unit.dpf.lookups import dpu_targets

EXPOSED = {"config_ports": DTS_PORTS, "dpu_objects": False}


def names(**options):
    return {item["address"]: (item["dpu"], item["host_node"]) for item in modules.run("dts_info", **options)["targets"]}


def set_endpoints(dpf, name, endpoints):
    dpf.api.patch(dpf.path("EndpointSlice", name), {"endpoints": endpoints})


def test_names_with_and_without_host_names_and_rights(dpf, warned):
    dpf.seed(dpus=2, dpus_per_host=2, config_ports=DTS_PORTS)
    dpf.add_deployment("b", key="telemetry", dpus=3, dpus_per_host=2, hostnames=False, config_ports=DTS_PORTS)
    nodes = {"worker1": "gpu-1", "worker2": "gpu-2", "worker3": None}
    for host, node in nodes.items():
        dpf.set_node(host, node)
    expected = {dpu["address"]: (dpu["name"], nodes[dpu["host"]] or dpu["host"]) for dpu in dpf.dpus()}
    found = modules.run("dts_info")
    assert names() == expected and not warned()
    assert found["services"][1]["targets"] + found["services"][0]["targets"] == found["targets"]
    assert [list(target) for target in dpu_targets()] == [["dpu_instance", "host", "port", "address"]] * 5

    unnamed = dpf.dpus("b")
    for dpu in unnamed:  # as when the endpoints have other addresses than the DPUs report
        dpf.api.patch(dpf.path("DPU", dpu["name"]) + "/status", {"status": {"addresses": None}})
    assert names() == {**expected, **{dpu["address"]: (None, "gpu-2") for dpu in unnamed[:2]}}

    dpf.allow_reading("reader")
    own = {dpu["address"]: (None if dpu in unnamed else dpu["name"], dpu["host"]) for dpu in dpf.dpus()}
    assert names(impersonate_user="reader") == own
    text = warned()
    assert "allows list on dpus." in text and "allows list on dpunodes." in text
    assert "list on dpus." in modules.run("dts_info", diagnose=True, impersonate_user="reader")["dpus_refused"]
    assert modules.run("dts_info", diagnose=True)["dpus_refused"] == ""


def test_dpus_that_only_the_old_revision_serves_stay(dpf, warned):
    dpf.seed(dpus=3, **EXPOSED)
    dpf.configure(retire=None)
    old = dpf.service_name()
    dpf.roll("dts")
    new = dpf.service_name()
    dpf.hold()
    endpoints = dpf.get("EndpointSlice", old)["endpoints"]
    set_endpoints(dpf, old, endpoints[1:])
    set_endpoints(dpf, new, [endpoints[0], {"addresses": endpoints[1]["addresses"]}])

    targets = dpu_targets()
    served = {target["address"]: target["host"].split(".")[1] for target in targets}
    assert len(targets) == 3 and served == dict(
        zip((dpu["address"] for dpu in dpf.dpus()), (new, new, old), strict=True)
    )
    assert f"until it reaches them: {dpf.dpu_names()[2]}." in warned()
    assert names().keys() == served.keys()
    eventually(lambda: dpu_targets(source="srv", nameserver=DNS_ADDRESS) == targets, "DNS to agree")


def test_several_slices_of_one_service(dpf, warned):
    dpf.seed(dpus=899, **EXPOSED)
    dpf.hold()
    name = dpf.service_name()
    first = dpf.get("EndpointSlice", name)
    added = [{"addresses": [f"198.19.0.{last}"]} for last in (1, 2)]
    metadata = {"name": f"{name}-more", "namespace": dpf.namespace, "labels": first["metadata"]["labels"]}
    dpf.api.apply({**first, "metadata": metadata, "endpoints": [first["endpoints"][0], *added]})
    assert len(dpu_targets()) == len(modules.run("dts_info")["targets"]) == 901 and not warned()

    set_endpoints(dpf, name, first["endpoints"] + added[:1])
    assert len(dpu_targets(name, source="endpointslice")) == 901
    assert f"{name} has 900 endpoints" in warned()


def test_5000_dpus_in_five_services_before_and_after_a_new_suffix(dpf, warned):
    for index in range(5):
        dpf.add_deployment(f"d{index}", dpus=1000, hostnames=index > 0, **EXPOSED)
    addresses = sorted(dpu["address"] for dpu in dpf.dpus())

    def services_of(read):
        mark = audit_mark(dpf.lab)
        targets = read()
        assert len(targets) == 5000 and sorted(target["address"] for target in targets) == addresses
        assert len(requests_of(dpf.lab, since=mark)) <= 8
        assert warned().count("has 1000 endpoints") == 5
        return {target["host"].split(".")[1] for target in targets}

    before = services_of(dpu_targets)
    assert services_of(lambda: modules.run("dts_info")["targets"]) == before
    dpf.roll(*(f"d{index}-dts" for index in range(5)))
    after = services_of(dpu_targets)
    assert len(before) == len(after) == 5 and before.isdisjoint(after)
    assert services_of(lambda: dpu_targets(*after, kubeconfig=str(kubeconfig(dpf.lab)))) == after


def test_requests_do_not_grow_with_the_dpus(dpf, tmp_path):
    def requests(count):
        mark = audit_mark(dpf.lab)
        assert len({dpu for dpu, _ in names().values()}) == len(dpu_targets()) == len(load(tmp_path).hosts) == count
        return [(request["verb"], request["resource"]) for request in requests_of(dpf.lab, since=mark)]

    dpf.seed(dpus=2, hostnames=False, config_ports=DTS_PORTS)
    few = requests(2)
    dpf.add_deployment("b", dpus=20, hostnames=False, config_ports=DTS_PORTS)
    assert requests(22) == few and len(few) == 8 + 6 + 2
