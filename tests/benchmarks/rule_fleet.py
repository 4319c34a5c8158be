"""A synthetic fleet for the rule benchmark: nodes with 8 GPUs and 8 ports, each port with one VF in a pod.

On request a node also has a DPU, and TIs report the switch port at the far end of each of its ports.
"""

GPUS = PORTS = 8
NODES_PER_JOB = 8
NODES_PER_TI = 250
SWITCH_PORTS = 32  # that face hosts
BUSY = 12_500_000_000  # bytes a second
NOISE = 0.01  # symbol errors a second: too few to alert, yet an answer to compare

# Growth a second of each counter.
NODE_EXPORTER = {
    **dict.fromkeys(("port_data_received_bytes", "port_data_transmitted_bytes"), BUSY),
    **dict.fromkeys(("port_packets_received", "port_packets_transmitted", "port_transmit_wait"), 3_000_000),
    "symbol_error": NOISE,
    **dict.fromkeys(("port_errors_received", "link_downed", "link_error_recovery"), 0),
    **dict.fromkeys(("local_link_integrity_errors", "excessive_buffer_overrun_errors", "port_discards_transmitted"), 0),
}
VF = {
    **{f"{way}_vport_rdma_unicast_{unit}": BUSY for way in ("rx", "tx") for unit in ("bytes", "packets")},
    **{f"{way}_vport_rdma_multicast_{unit}": 0 for way in ("rx", "tx") for unit in ("bytes", "packets")},
    **dict.fromkeys(("out_of_sequence", "packet_seq_err", "local_ack_timeout_err", "roce_adp_retrans"), 0),
}
PF = {
    **dict.fromkeys(VF, 0),
    **dict.fromkeys(("np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled"), 2),
    "rp_cnp_ignored": 0,
}
DCGM = {
    "DEV_GPU_UTIL": 95,
    "PROF_GR_ENGINE_ACTIVE": 0.95,
    "DEV_FB_USED": 60000,
    "DEV_FB_FREE": 20000,
    **dict.fromkeys(("DEV_XID_ERRORS", "DEV_ECC_DBE_VOL_TOTAL", "DEV_CLOCK_THROTTLE_REASONS"), 0),
    **dict.fromkeys(("DEV_ROW_REMAP_FAILURE", "DEV_ROW_REMAP_PENDING"), 0),
}
DTS_INTERFACES = ("p0", "p1", "pf0hpf", "pf1hpf")
DTS_INTERFACE = {
    **dict.fromkeys(("rx_bytes", "tx_bytes"), BUSY),
    **dict.fromkeys(("rx_packets", "tx_packets"), 3_000_000),
    **dict.fromkeys(("rx_errors", "rx_dropped", "tx_dropped"), 0),
}
DTS_HCA = {
    **dict.fromkeys(("port_rcv_data", "port_xmit_data"), BUSY // 4),
    **dict.fromkeys(("port_rcv_packets", "port_xmit_packets", "port_xmit_wait"), 3_000_000),
    "symbol_error": NOISE,
    **dict.fromkeys(("port_rcv_errors", "link_downed", "link_error_recovery", "port_xmit_discards"), 0),
    **dict.fromkeys(("local_link_integrity_errors", "excessive_buffer_overrun_errors"), 0),
    **dict.fromkeys(("out_of_sequence", "packet_seq_err", "local_ack_timeout_err", "roce_adp_retrans"), 0),
    **dict.fromkeys(("np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled"), 2),
    "rp_cnp_ignored": 0,
}
TI = {
    **dict.fromkeys(("PortRcvData", "PortXmitData"), BUSY),
    **dict.fromkeys(("PortRcvPkts", "PortXmitPkts", "PortXmitWait"), 3_000_000),
    "SymbolErrorCounter": NOISE,
    **dict.fromkeys(("PortRcvErrors", "LinkDownedCounter", "LinkErrorRecoveryCounter", "PortXmitDiscards"), 0),
    **dict.fromkeys(("LocalLinkIntegrityErrors", "ExcessiveBufferOverrunErrors"), 0),
}
TI_GAUGES = {"logical_state": 4, "Total_Raw_BER": 1e-8, "Effective_BER": 1e-15, "Symbol_BER": 1e-15}


def node_exporter(number):
    """Like the other exporters, yields each series with its first value and its growth a second."""
    target = f'job="node-exporter",instance="node{number}:9100",node="node{number}"'
    yield f'node_uname_info{{{target},nodename="node{number}"}}', 1, 0
    for port in range(PORTS):
        labels = f'{{{target},device="mlx5_{port}",port="1"}}'
        yield f"node_infiniband_state_id{labels}", 4, 0
        yield f"node_infiniband_rate_bytes_per_second{labels}", 2 * BUSY, 0
        for name, growth in NODE_EXPORTER.items():
            yield f"node_infiniband_{name}_total{labels}", 0, growth


def spiderpool(number):
    target = f'job="spiderpool",instance="node{number}:5711",node="node{number}",node_name="node{number}"'
    pod = f'pod_namespace="ml",pod_name="worker{number}",owner_api_version="batch/v1",owner_kind="Job"'
    pod += f',owner_namespace="ml",owner_name="train{number // NODES_PER_JOB}"'
    for port in range(PORTS):
        pf = f'{target},ifname="mlx5_{port}",net_dev_name="eth{port}",is_root="true"'
        vf = f'{target},ifname="mlx5_{PORTS + port}",net_dev_name="net{port}",rdma_parent_name="eth{port}",{pod}'
        for labels, counters in ((pf, PF), (vf, VF)):
            yield f"rdma_vport_speed_mbps_total{{{labels}}}", 200_000, 0
            for name, growth in counters.items():
                yield f"rdma_{name}_total{{{labels}}}", 0, growth
        for name in ("rx_pause", "tx_pause", "rx_discards"):
            yield f'rdma_{name}_total{{{pf},priority="3"}}', 0, 0


def dcgm(number):
    target = f'job="dcgm",instance="node{number}:9400",node="node{number}",Hostname="node{number}"'
    for gpu in range(GPUS):
        labels = f'{target},gpu="{gpu}",UUID="GPU-{number}-{gpu}",device="nvidia{gpu}",modelName="Synthetic"'
        for name, value in DCGM.items():
            yield f'DCGM_FI_{name}{{{labels},namespace="ml",pod="worker{number}",container="train"}}', value, 0


def _scrape(target):
    yield f"up{{{target}}}", 1, 0
    yield f"scrape_duration_seconds{{{target}}}", 0.5, 0


def dts(number):
    target = f'job="dts-metrics",instance="dpu{number}:9100",dpu_instance="dpu{number}",host_node="node{number}"'
    yield from _scrape(target)
    target += f',source="dpu{number}"'
    for interface in DTS_INTERFACES:
        for name, growth in DTS_INTERFACE.items():
            yield f"{interface}_eth_{name}{{{target}}}", 0, growth
    for port in range(2):
        labels = f'{{{target},hca="mlx5_{port}"}}'
        yield f"ib_port_state{labels}", 4, 0
        for name, growth in DTS_HCA.items():
            yield f"{name}{labels}", 0, growth


def ti(number):
    """Each of a node's ports is on another rail, and so on another switch."""
    host = f"node{number - number % NODES_PER_TI}"
    target = f'job="ufm-telemetry",instance="{host}:9001",ti_host="{host}",ti_hca="mlx5_0"'
    if number % NODES_PER_TI == 0:
        yield from _scrape(target)
    leaf, port = divmod(number, SWITCH_PORTS)
    for rail in range(PORTS):
        labels = f'{{{target},port_guid="0x02005e{leaf:08x}{rail:02x}",port_num="{port + 1}"}}'
        for name, growth in TI.items():
            yield f"{name}Extended{labels}", 0, growth
        for name, value in TI_GAUGES.items():
            yield f"{name}{labels}", value, 0


EXPORTERS = {"node_exporter": node_exporter, "spiderpool": spiderpool, "dcgm": dcgm}  # the default fleet
ALL_EXPORTERS = {**EXPORTERS, "dts": dts, "ti": ti}
