---
- name: Check every host first
  ansible.builtin.import_tasks: preflight.yml

- name: Deploy
  ansible.builtin.import_tasks: deploy.yml
