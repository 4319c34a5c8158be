"""The faults that can be named, each with its link and its remedy. docs/verify.md lists the same."""

from __future__ import annotations

from typing import NamedTuple


class Code(NamedTuple):
    link: str
    remedy: str


CODES = {
    "host_unreachable": Code("host", "Check the host's power, network and SSH; if it is gone for good, retire it."),
    "host_failed": Code("host", "Mend what its failed task says, and run again."),
    "disk_full": Code("host", "Free space on that disk, or give the data a larger one."),
    "hca_missing": Code("hca", "Load the driver, or correct the HCA in the inventory."),
    "hca_down": Code("hca", "Check the cable, the link type and the subnet manager."),
    "engine_down": Code("container", "Start the Docker engine, or install one."),
    "container_missing": Code("container", "Deploy the TI."),
    "container_stopped": Code("container", "Start the TI again."),
    "container_wrong_hca": Code("container", "Deploy the TI again."),
    "port_silent": Code("port", "Read the TI's log, and restart it."),
    "port_empty": Code("port", "Read the TI's log, and restart it."),
    "member_missing": Code("member", "Register the TI with UTM."),
    "member_down": Code("member", "Let UTM reach the TI's port, or correct ufm_telemetry_address."),
    "left_paused": Code("member", "Unless that run is still going on, deploy again, which resumes the TI."),
    "target_missing": Code("target", "Add it to Prometheus's scrape job."),
    "target_down": Code("target", "Check that it runs, and that no firewall keeps Prometheus from its port."),
    "sample_missing": Code("sample", "Read the collector's log, and restart it."),
    "sample_stale": Code("sample", "Check the collector's clock, and restart it."),
    "utm_down": Code("utm", "Start UTM and register the TIs again, or let this controller reach it."),
    "utm_refused": Code("utm", "Correct utm_url, the login or utm_status_query."),
    "all_paused": Code("coverage", "Resume the TIs."),
    "coverage_none": Code("coverage", "Resume or deploy a TI of the group; if one runs, read its log and UTM's."),
    "coverage_short": Code("coverage", "Resume the group's TIs or add some, and read their logs and UTM's."),
    "kubernetes_down": Code("kubernetes", "Bring the API server back, or correct its address."),
    "kubernetes_refused": Code("kubernetes", "Correct the credentials, or grant the rights of rbac/verify.yml."),
    "dts_missing": Code("endpoint", "Deploy DTS with DPF, or correct dts_namespace and dts_name."),
    "dts_not_exposed": Code("endpoint", "Expose the metrics port of DTS."),
    "dpus_missing": Code("dpu", "Let DPF provision the DPUs."),
    "dpu_not_ready": Code("dpu", "Mend what the DPU object's conditions say."),
    "endpoint_missing": Code("endpoint", "Check that the pod of DTS runs on the DPU."),
    "dns_down": Code("dns", "Check the cluster's DNS, and dts_nameserver."),
    "dns_missing": Code("dns", "Check that the cluster's DNS is healthy, and that it is this cluster's."),
    "exporter_missing": Code("target", "Start its pods, or leave it out of monitoring_exporters."),
    "exporter_down": Code("target", "Read the exporter's log and restart it, or open Prometheus's way to its port."),
    "exporter_unread": Code("read", "Change that setting, or leave the exporter out of monitoring_exporters."),
    "stack_missing": Code("prometheus", "Install the monitoring stack."),
    "prometheus_down": Code("prometheus", "Check Prometheus's pod or service, and its volume."),
    "prometheus_refused": Code("prometheus", "Correct monitoring_prometheus_url, its token or the rights."),
    "rules_missing": Code("loaded", "Install them with dpu_monitoring or export, or name fewer in monitoring_content."),
    "rules_failing": Code("evaluating", "Mend what the error says; Prometheus's page /rules shows each rule."),
    "rules_blind": Code("read", "Let the collectors serve the counters and labels that docs/fabric-metrics.md lists."),
    "alert_firing": Code("alerts", "Follow the alert's runbook."),
    "netris_down": Code("netris", "Bring the controller back, or correct netris_dpu_url."),
    "netris_refused": Code("netris", "Correct the login or the servers' names."),
    "netris_unregistered": Code("netris", "Describe it in netris_dpu_servers, and register it."),
    "netris_no_heartbeat": Code("netris", "Check the DPU's agent and its management network."),
    "netris_unhealthy": Code("netris", "Mend what Netris's check says."),
}
