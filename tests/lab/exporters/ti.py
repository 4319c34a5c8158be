"""A TI with both counter sets. It reports a leaf switch, whose port N is cabled to the job's port of node N."""

from tests.lab.exporters import counters, fleet

SWITCH_GUID = "0x02005e00000000aa"


def _values(moment):
    port = fleet.JOB_PORT
    carried = moment.port_bytes(port)
    for direction in ("Xmit", "Rcv"):
        yield f"Port{direction}DataExtended", carried
        yield f"Port{direction}PktsExtended", carried // fleet.PACKET_BYTES
    for counter in counters.PORT.values():
        if counter.ti:
            yield f"{counter.ti}Extended", moment.count(port, counter.healthy, counter.degraded)
    yield "Total_Raw_BER", 2e-4 if moment.degraded else 1e-8
    yield "Effective_BER", 1e-9 if moment.degraded else 1.5e-254
    yield "Symbol_BER", 7e-11 if moment.degraded else 1.5e-254
    yield "Module_Temperature", 48
    yield "logical_state", 4
    yield "phy_state", 5
    yield "Link_speed_active", 128  # NDR, in the InfiniBand specification's encoding
    yield "Link_width_active", 2  # four lanes


def samples(moments):
    for moment in moments:
        labels = {"port_guid": SWITCH_GUID, "port_num": moment.node.number}
        yield from ((name, labels, value) for name, value in _values(moment))
