"""node_exporter 1.11's InfiniBand and ethtool collectors. It does not see the VF that a pod holds."""

from tests.lab.exporters import counters, fleet

ETHTOOL = (
    "received_prio3_pause",
    "transmitted_prio3_pause",
    "received_prio3_pause_duration",
    "transmitted_prio3_pause_duration",
    "received_prio3_discards",
    "transmitted_pause_storm_error_events",
)


def _values(moment, port):
    carried = moment.port_bytes(port)
    for direction in ("received", "transmitted"):
        yield f"port_data_{direction}_bytes_total", carried
        yield f"port_packets_{direction}_total", carried // fleet.PACKET_BYTES
    for counter in (*counters.PORT.values(), *counters.TRANSPORT.values(), *counters.CONGESTION.values()):
        yield f"{counter.node_exporter}_total", moment.count(port, counter.healthy, counter.degraded)
    yield from {"state_id": 4, "physical_state_id": 5, "rate_bytes_per_second": fleet.LINK_BYTES}.items()


def samples(moment):
    yield "node_uname_info", {"nodename": moment.node.name, "sysname": "Linux", "machine": "x86_64"}, 1
    for port in fleet.PORTS:
        card = {"board_id": "SYNTHETIC", "firmware_version": "28.43.1014", "hca_type": "MT4129"}
        yield "node_infiniband_info", {"device": port.device, **card}, 1
        labels = {"device": port.device, "port": 1}
        yield from ((f"node_infiniband_{name}", labels, value) for name, value in _values(moment, port))
        yield from ((f"node_ethtool_{name}", {"device": port.netdev}, 0) for name in ETHTOOL)
