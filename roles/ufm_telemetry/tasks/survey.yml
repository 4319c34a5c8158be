---
- name: Plan
  ansible.builtin.import_tasks: call.yml
  vars:
    _ufm_telemetry_step: Check the host and plan its instances
    _ufm_telemetry_call:
      instances: "{{ ufm_telemetry_instances }}"
      prune: "{{ _ufm_telemetry_prune }}"
    _ufm_telemetry_reading: true
    _ufm_telemetry_judged: true

- name: Work out how UTM and Prometheus reach the instances
  aifabric.telemetry.ufm_telemetry_route:
    plan: "{{ _ufm_telemetry_result }}"
  register: _ufm_telemetry_found

- name: Gather the findings of all hosts
  ansible.builtin.set_fact:
    _ufm_telemetry_findings: "{{ _ufm_telemetry_routes | aifabric.telemetry.ti_preflight }}"
  run_once: true  # noqa: run-once[task]
