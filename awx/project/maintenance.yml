---
- name: Pause or resume telemetry instances
  ansible.builtin.import_playbook: aifabric.telemetry.maintenance
