"""The site of the scenario netris."""

from tests.lab import netris as standin

PORT_MAP_TYPES = {
    "port1": standin.UPLINK_TYPE,
    "port2": standin.UPLINK_TYPE,
    "mgmt_port": standin.MGMT_TYPE,
    "mgmt_port_number": standin.MGMT_NUMBER,
}
# Rates are sampled at the evaluation interval, so they are true only if it is no shorter than the 2 s between scrapes.
FAST = {"monitoring_thresholds": {"evaluation_interval": "2s", "rate_window": "10s"}, "monitoring_exporters": []}
# The stand-in for DTS transmits 1 MB/s on pf0vf0, 2 on pf0vf1 and 4 on pf0vf2, and receives a quarter of that.
VF0, VF1, VF2 = "pf0vf0-dpu1@gpu01", "pf0vf1-dpu1@gpu01", "pf0vf2-dpu1@gpu02"
BEFORE = [{"name": "blue", "ports": [VF0, VF2]}, {"name": "red", "ports": [VF1]}]
AFTER = [{"name": "blue", "ports": [VF0]}, {"name": "red", "ports": [VF1, VF2]}]
