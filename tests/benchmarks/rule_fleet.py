"""A synthetic fleet for the rule benchmark: nodes with 8 GPUs and 8 ports, each port with one VF in a pod."""

GPUS = PORTS = 8
NODES_PER_JOB = 8
BUSY = 12_500_000_000  # bytes a second

# Growth a second of each counter.
NODE_EXPORTER = {
    **dict.fromkeys(("port_data_received_bytes", "port_data_transmitted_bytes"), BUSY),
    **dict.fromkeys(("port_packets_received", "port_packets_transmitted", "port_transmit_wait"), 3_000_000),
    **dict.fromkeys(("symbol_error", "port_errors_received", "link_downed", "link_error_recovery"), 0),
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


EXPORTERS = {"node_exporter": node_exporter, "spiderpool": spiderpool, "dcgm": dcgm}
