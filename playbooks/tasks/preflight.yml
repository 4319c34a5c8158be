---
- name: Check the hosts of telemetry instances
  ansible.builtin.include_role:
    name: aifabric.telemetry.ufm_telemetry
    tasks_from: preflight
  when: _telemetry_runs_tis
