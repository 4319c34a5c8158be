---
- name: Upgrade UTM and the telemetry instances
  ansible.builtin.import_playbook: aifabric.telemetry.upgrade
