---
- name: Expose DTS and install monitoring
  ansible.builtin.import_playbook: aifabric.telemetry.dpu_monitoring
