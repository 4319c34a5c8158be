---
# One host speaks for all that share a UTM or a Prometheus. With run_once, its failure would fail every host.
- name: Choose the hosts that speak for the others
  ansible.builtin.set_fact:
    _ufm_telemetry_leaders:
      utm_url: "{{ _ufm_telemetry_routes | reverse | list | items2dict('utm_url', 'host') }}"
      stack: "{{ _ufm_telemetry_routes | selectattr('stack') | unique(attribute='stack') | map(attribute='host') | list }}"
      prometheus: "{{ _ufm_telemetry_routes | selectattr('prometheus') | unique(attribute='prometheus') | map(attribute='host') | list }}"
    _ufm_telemetry_utm_failure: {}
  run_once: true  # noqa: run-once[task]
