---
- name: Deploy DPUs in Netris
  ansible.builtin.import_playbook: aifabric.telemetry.netris_dpus
