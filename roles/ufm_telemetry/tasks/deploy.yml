---
- name: Plan the rollout
  ansible.builtin.import_tasks: rollout.yml

- name: Change the hosts that have work
  ansible.builtin.include_tasks: apply.yml
  when: not ansible_check_mode and (_ufm_telemetry_work is truthy or not _ufm_telemetry_route.ready)

- name: Register the instances
  ansible.builtin.import_tasks: finish.yml
