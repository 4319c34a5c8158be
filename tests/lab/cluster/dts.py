"""Stand-in for DTS on every DPU. The names and labels follow DTS's documentation; all values are synthetic.

Every DPU has the representors pf0vf0 to pf0vf3 and pf1vf0 to pf1vf3. Each has a weight, 1, 2, 4 ... 128 in that
order, so a sum tells which VFs are in it. For each unit of weight and second, the tenant transmits 1,000,000 bytes
and loses 2 packets (the representor's rx), and receives 250,000 bytes and loses 1 (its tx).
"""

import asyncio
import contextlib
import functools
import time

from tests.lab.cluster import state
from tests.lab.core import Lab

UPLINKS = {"p0": "mlx5_0", "p1": "mlx5_1"}
VF_WEIGHTS = {f"pf{pf}vf{vf}": 2 ** (4 * pf + vf) for pf in range(2) for vf in range(4)}
VF_COUNTERS = {"rx_bytes": 1_000_000, "tx_bytes": 250_000, "rx_dropped": 2, "tx_dropped": 1}
# Growth per second. The DPUs are healthy, so no fault counter of an uplink grows.
INTERFACE_COUNTERS = {
    "rx_bytes": 125_000_000,
    "tx_bytes": 62_500_000,
    "rx_packets": 100_000,
    "tx_packets": 50_000,
    **dict.fromkeys(("rx_errors", "tx_errors", "rx_dropped", "tx_dropped", "rx_crc_errors"), 0),
}
ETHTOOL_COUNTERS = {
    "rx_prio3_bytes": 100_000_000,
    "ch_poll": 1000,
    **dict.fromkeys(("rx_prio3_pause", "tx_prio3_pause", "rx_prio3_buf_discard", "rx_prio3_cong_discard"), 0),
}
PORT_COUNTERS = {
    "port_rcv_data": 25_000_000,
    "port_xmit_data": 12_500_000,
    "port_rcv_packets": 80_000,
    "port_xmit_packets": 40_000,
    "hw_np_cnp_sent": 2,
    "hw_rp_cnp_handled": 2,
    "np_ecn_marked_roce_packets": 4,
    **dict.fromkeys(("link_downed", "link_error_recovery", "port_rcv_errors", "port_xmit_discards"), 0),
    **dict.fromkeys(("local_link_integrity_errors", "excessive_buffer_overrun_errors"), 0),
    **dict.fromkeys(("port_xmit_wait", "symbol_error", "hw_out_of_sequence", "hw_local_ack_timeout_err"), 0),
    **dict.fromkeys(("hw_rp_cnp_ignored", "hw_packet_seq_err", "hw_rnr_nak_retry_err", "hw_duplicate_request"), 0),
    **dict.fromkeys(("hw_req_cqe_error", "hw_resp_cqe_error", "hw_roce_adp_retrans", "hw_roce_adp_retrans_to"), 0),
}
PORT_GAUGES = {
    "ib_port_state": 4,
    "hw_port_state": 4,
    "current_link_speed": 32,
    "max_link_speed": 32,
    "current_link_width": 16,
    "max_link_width": 16,
}
LINK_DOWN = {"ib_port_state": 1, "hw_port_state": 1}


def metrics(dpu, seconds, links_down=()):
    lines = []
    for netdev, hca in UPLINKS.items():
        labels = f'source="{dpu}",hca="{hca}"'
        lines += [f"{netdev}_eth_{name}{{{labels}}} {int(rate * seconds)}" for name, rate in INTERFACE_COUNTERS.items()]
        lines += [f"{name}{{{labels}}} {int(rate * seconds)}" for name, rate in PORT_COUNTERS.items()]
        gauges = {**PORT_GAUGES, **(LINK_DOWN if [dpu, hca] in links_down else {})}
        lines += [f"{name}{{{labels}}} {value}" for name, value in gauges.items()]
        labels += f',device_name="{netdev}"'
        lines += [f"{name}{{{labels}}} {int(rate * seconds)}" for name, rate in ETHTOOL_COUNTERS.items()]
    for netdev, weight in VF_WEIGHTS.items():
        labels = f'source="{dpu}",hca="mlx5_{netdev[2]}"'
        lines += [
            f"{netdev}_eth_{name}{{{labels}}} {int(weight * rate * seconds)}" for name, rate in VF_COUNTERS.items()
        ]
    return "\n".join(lines) + "\n"


@functools.lru_cache(maxsize=1)
def _listeners(lab, _version):
    """The DPUs that answer, by address; the ports that they answer on; and their dead links."""
    known = state.read(lab)
    silent = set(known["silent"])
    names = {dpu["address"]: dpu["name"] for dpu in known["dpus"] if dpu["address"] not in silent}
    return names, {number for ports in known["node_ports"].values() for number in ports.values()}, known["links_down"]


async def _answer(lab, started, reader, writer):
    address, port = writer.get_extra_info("sockname")
    gone = (OSError, asyncio.TimeoutError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)
    with contextlib.closing(writer), contextlib.suppress(*gone):
        request = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 10)
        stat = state.file(lab).stat()
        names, ports, links_down = _listeners(lab, (stat.st_ino, stat.st_mtime_ns))
        if address not in names or port not in ports:
            return
        status, body = "404 Not Found", ""
        if request.startswith((b"GET /metrics ", b"GET /metrics?")):
            status, body = "200 OK", metrics(names[address], time.monotonic() - started, links_down)
        # No Content-Type: Prometheus 3 refuses such a target unless the job names a fallback protocol.
        writer.write(f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n{body}".encode())
        await writer.drain()


async def _serve(lab):
    answer = functools.partial(_answer, lab, time.monotonic())
    servers = [await asyncio.start_server(answer, "0.0.0.0", port, backlog=1024) for port in state.NODE_PORTS]
    await servers[0].serve_forever()


def serve():
    asyncio.run(_serve(Lab.current()))
