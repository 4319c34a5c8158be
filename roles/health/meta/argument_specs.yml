---
argument_specs:
  main:
    short_description: Ask UTM and Prometheus, name the faults, and fail the hosts that have one
    description:
      - It judges what the other roles have seen on the hosts, so run it through the playbook C(verify), or through
        the entry point C(verify) of the roles C(ufm_telemetry) and C(netris_dpu).
    options:
      health_wait:
        description: Whether to wait up to C(monitoring_verify_timeout) for first samples and rules, as C(site) does.
        type: raw
        default: false
      telemetry_report_dir:
        description: A folder on the controller for C(health.json) and C(health.html). By default, no files.
        type: raw
