---
- name: Deploy DPU monitoring
  ansible.builtin.import_playbook: aifabric.telemetry.dpu_monitoring
