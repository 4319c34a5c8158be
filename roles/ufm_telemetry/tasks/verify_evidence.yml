---
# For the role health, which judges the results. A host that runs only UTM has no instances, and is not contacted.
- name: Inspect
  ansible.builtin.import_tasks: inspect.yml

- name: Work out how UTM and Prometheus know the instances
  aifabric.telemetry.ufm_telemetry_route:
    instances: "{{ _ufm_telemetry_verified }}"
  register: _ufm_telemetry_routed
  ignore_errors: true
