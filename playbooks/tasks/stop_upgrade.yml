---
# Ansible goes on to the next batch unless all hosts of this one failed in it, and one may be retired or out already.
- name: Keep later batches from starting
  ansible.builtin.group_by:
    key: _telemetry_stopped
  changed_when: false

- name: Close
  ansible.builtin.import_tasks: summary.yml
