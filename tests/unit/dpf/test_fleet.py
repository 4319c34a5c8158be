"""Which DPU an endpoint stands for, on synthetic objects."""

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.fleet import Fleet
from ansible_collections.aifabric.telemetry.plugins.module_utils.dpf.targets import Target


def dpu(name, host, *addresses):
    status = {"addresses": [{"type": "InternalIP", "address": address} for address in addresses]}
    return {"metadata": {"name": name}, "spec": {"dpuNodeName": host}, "status": status}


# For each DPU: its host, and whether it has an object, reports its address, and has a host name in the slice.
@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.booleans(), st.booleans())), st.booleans())
def test_a_name_is_right_or_missing(dpus, slices_name_nodes):
    nodes = [{"metadata": {"name": f"h{host}"}, "status": {"kubeNodeRef": f"node{host}"}} for host in range(4)]
    objects, targets = [], []
    for index, (host, has_object, has_address, has_hostname) in enumerate(dpus):
        name, address = f"d{index}", f"192.0.2.{index}"
        if has_object:
            objects.append(dpu(name, f"h{host}", *[address] * has_address))
        node_name = f"node{host}" if slices_name_nodes else f"h{host}"
        targets.append(Target("x", 1, address, name if has_hostname else None, node_name))
    hosts = [host for host, *_ in dpus]
    for index, target in enumerate(Fleet(objects, nodes).named(targets)):
        host, has_object, has_address, has_hostname = dpus[index]
        certain = has_hostname or (has_object and (has_address or hosts.count(host) == 1))
        assert (target.dpu, target.host_node) == (f"d{index}" if certain else None, f"node{host}")


def test_the_host_decides_between_dpus_that_report_one_address():
    fleet = Fleet([dpu("stale", "h1", "192.0.2.1"), dpu("live", "h2", "192.0.2.1"), dpu("other", "h2")], [])
    assert fleet.named([Target("x", 1, "192.0.2.1", None, "h2")])[0].dpu == "live"
