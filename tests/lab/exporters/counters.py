"""The kernel's RDMA counters, as each exporter spells them, and how fast they grow."""

from typing import NamedTuple


class Counter(NamedTuple):
    """`healthy` and `degraded` are growths a second; with no `degraded`, a fault changes nothing."""

    node_exporter: str
    healthy: int = 0
    degraded: "int | None" = None
    ti: "str | None" = None


# Only a PF counts these.
CONGESTION = {
    "np_ecn_marked_roce_packets": Counter("np_ecn_marked_roce_packets_received", 4),
    "np_cnp_sent": Counter("np_cnp_packets_sent", 2),
    "rp_cnp_handled": Counter("rp_cnp_packets_handled", 2),
    "rp_cnp_ignored": Counter("rp_cnp_ignored_packets_received"),
}
TRANSPORT = {
    "out_of_sequence": Counter("out_of_sequence_packets_received", 0, 900),
    "packet_seq_err": Counter("packet_sequence_errors", 0, 900),
    "implied_nak_seq_err": Counter("implied_nak_seq_errors"),
    "duplicate_request": Counter("duplicate_requests_packets", 0, 40),
    "local_ack_timeout_err": Counter("local_ack_timeout_errors", 0, 20),
    "rnr_nak_retry_err": Counter("rnr_nak_retry_packets_received"),
    "out_of_buffer": Counter("out_of_buffer_drops"),
    "req_cqe_error": Counter("req_cqes_errors"),
    "resp_cqe_error": Counter("resp_cqes_errors"),
    "req_cqe_flush_error": Counter("req_cqes_flush_errors"),
    "resp_cqe_flush_error": Counter("resp_cqes_flush_errors"),
    "req_remote_access_errors": Counter("req_remote_access_errors"),
    "resp_remote_access_errors": Counter("resp_remote_access_errors"),
    "req_remote_invalid_request": Counter("req_remote_invalid_request_errors"),
    "resp_local_length_error": Counter("resp_local_length_errors"),
    "roce_adp_retrans": Counter("roce_adp_retransmits", 0, 2000),
    "roce_adp_retrans_to": Counter("roce_adp_retransmits_timeout", 0, 20),
    "roce_slow_restart": Counter("roce_slow_restart_used"),
    "roce_slow_restart_cnps": Counter("roce_slow_restart_cnps"),
    "roce_slow_restart_trans": Counter("roce_slow_restart"),
    "rx_icrc_encapsulated": Counter("rx_icrc_encapsulated_errors"),
    "rx_write_requests": Counter("rx_write_requests", 20_000, 5_000),
    "rx_read_requests": Counter("rx_read_requests", 400, 100),
    "rx_atomic_requests": Counter("rx_atomic_requests"),
    "rx_dct_connect": Counter("rx_dct_connect_requests"),
}
PORT = {
    "symbol_error": Counter("symbol_error", 0, 30, "SymbolErrorCounter"),
    "link_downed": Counter("link_downed", ti="LinkDownedCounter"),
    "link_error_recovery": Counter("link_error_recovery", ti="LinkErrorRecoveryCounter"),
    "port_rcv_errors": Counter("port_errors_received", 0, 25, "PortRcvErrors"),
    "port_rcv_remote_physical_errors": Counter("port_receive_remote_physical_errors", ti="PortRcvRemotePhysicalErrors"),
    "port_rcv_switch_relay_errors": Counter("port_receive_switch_relay_errors", ti="PortRcvSwitchRelayErrors"),
    "port_rcv_constraint_errors": Counter("port_constraint_errors_received", ti="PortRcvConstraintErrors"),
    "port_xmit_constraint_errors": Counter("port_constraint_errors_transmitted", ti="PortXmitConstraintErrors"),
    "port_rcv_discards": Counter("port_discards_received"),
    "port_xmit_discards": Counter("port_discards_transmitted", ti="PortXmitDiscards"),
    "port_xmit_wait": Counter("port_transmit_wait", 100, 50_000, "PortXmitWait"),
    "local_link_integrity_errors": Counter("local_link_integrity_errors", ti="LocalLinkIntegrityErrors"),
    "excessive_buffer_overrun_errors": Counter("excessive_buffer_overrun_errors", ti="ExcessiveBufferOverrunErrors"),
    "VL15_dropped": Counter("vl15_dropped", ti="VL15Dropped"),
}
