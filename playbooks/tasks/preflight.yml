---
- name: Check the hosts of telemetry instances
  ansible.builtin.import_role:
    name: aifabric.telemetry.ufm_telemetry
    tasks_from: preflight
    rolespec_validate: false  # its first task checks the variables, on the hosts that run instances
