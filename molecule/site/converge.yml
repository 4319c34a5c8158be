---
- name: Deploy the site
  ansible.builtin.import_playbook: aifabric.telemetry.site
