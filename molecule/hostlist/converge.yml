---
- name: Deploy the hostlist
  ansible.builtin.import_playbook: aifabric.telemetry.managed_telemetry
