---
- name: Deploy UTM and the telemetry instances
  ansible.builtin.import_playbook: aifabric.telemetry.managed_telemetry
