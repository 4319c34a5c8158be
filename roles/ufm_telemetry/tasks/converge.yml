---
- name: Change the hosts that have work
  ansible.builtin.include_tasks: apply.yml
  when: not ansible_check_mode and (not _ufm_telemetry_route.ready or _ufm_telemetry_work is truthy)

- name: Register the instances
  ansible.builtin.import_tasks: finish.yml
