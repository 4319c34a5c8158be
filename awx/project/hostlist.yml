---
- name: Deploy UTM and the telemetry instances of a hostlist
  ansible.builtin.import_playbook: aifabric.telemetry.managed_telemetry
