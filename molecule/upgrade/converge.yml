---
- name: Deploy the fabric
  ansible.builtin.import_playbook: aifabric.telemetry.managed_telemetry
