---
argument_specs:
  main:
    short_description: Ask UTM and Prometheus, name the faults, and fail the hosts that have one
    description: >-
      It judges what the other roles have seen on the hosts, so run it through the playbook C(verify), or through the
      entry point C(verify) of the roles C(ufm_telemetry) and C(netris_dpu).

  # No entry point: Ansible would check these itself, and refuse a blank. See plugins/plugin_utils/settings.
  variables:
    short_description: The variables of all entry points
    description: Each may come as text, as from a survey. A blank or null means unset.
    options:
      health_wait:
        description: Whether to wait up to C(monitoring_verify_timeout) for first samples and rules, as C(site) does.
        type: bool
        default: false
