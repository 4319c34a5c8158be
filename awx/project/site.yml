---
- name: Deploy fabric telemetry
  ansible.builtin.import_playbook: aifabric.telemetry.site
