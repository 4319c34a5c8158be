---
# One host speaks for all that share a UTM or a Prometheus. With run_once, its failure would fail every host.
- name: Choose the hosts that speak for the others
  ansible.builtin.set_fact:
    _ufm_telemetry_leaders: "{{ _ufm_telemetry_routes | aifabric.telemetry.ti_leaders }}"
    _ufm_telemetry_utm_failure: {}
  run_once: true  # noqa: run-once[task]
