"""The Spiderpool agent's RDMA metrics, with the RDMA subsystem in exclusive mode."""

from tests.lab.exporters import counters, fleet

PFC_PRIORITY = 3
MULTICAST_SHARE = 100_000  # one byte in so many


def _guid(number):
    return number.to_bytes(8, "little").hex(":")


def _labels(node, function):
    labels = {
        "node_name": node.name,
        "ifname": function.device,
        "net_dev_name": function.netdev,
        "node_guid": _guid(node.guid(function)),
        "sys_image_guid": _guid(node.guid(fleet.PORTS[0])),
        "is_root": str(function == fleet.PORTS[0]).lower(),  # so the card's second port reads "false"
        "otel_scope_name": "spiderpool-agent",
        "otel_scope_version": "1.24.0",
    }
    if function.parent:
        labels["rdma_parent_name"] = function.parent.netdev
    if function == fleet.JOB_VF:
        labels.update(pod_namespace=fleet.NAMESPACE, pod_name=node.pod, owner_api_version="kubeflow.org/v1")
        labels.update(owner_kind=fleet.OWNER_KIND, owner_namespace=fleet.NAMESPACE, owner_name=fleet.OWNER_NAME)
    return labels


def _values(moment, function):
    total = moment.own_bytes(function)
    multicast = total // MULTICAST_SHARE
    for direction in ("rx", "tx"):
        for kind, amount in (("unicast", total - multicast), ("multicast", multicast)):
            yield f"{direction}_vport_rdma_{kind}_bytes", amount
            yield f"{direction}_vport_rdma_{kind}_packets", amount // fleet.PACKET_BYTES
    yield "vport_speed_mbps", fleet.LINK_BYTES * 8 // 1_000_000
    for name, counter in counters.TRANSPORT.items():
        yield name, moment.count(function, counter.healthy, counter.degraded) if function.load else 0
    for name, counter in counters.CONGESTION.items():
        yield name, 0 if function.parent else moment.count(function, counter.healthy, counter.degraded)


def samples(moment):
    for function in fleet.FUNCTIONS:
        labels = _labels(moment.node, function)
        yield from ((f"rdma_{name}_total", labels, value) for name, value in _values(moment, function))
        yield "rdma_device_tos_total", {name: labels[name] for name in ("node_name", "ifname", "net_dev_name")}, 106
        if not function.parent:
            for name in ("rdma_rx_pause_total", "rdma_tx_pause_total"):
                yield name, {**labels, "priority": PFC_PRIORITY}, moment.count(function, 1)
            yield from (("rdma_rx_discards_total", {**labels, "priority": priority}, 0) for priority in range(8))
