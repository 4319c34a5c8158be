---
- name: Remove fabric telemetry
  ansible.builtin.import_playbook: aifabric.telemetry.remove
