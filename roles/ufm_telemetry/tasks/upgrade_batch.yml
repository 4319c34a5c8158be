---
- name: Find cover for a group's only running instance
  ansible.builtin.include_tasks: tell_utm.yml
  vars:
    _ufm_telemetry_step: Add an instance that UTM has lost
    _ufm_telemetry_members: "{{ _ufm_telemetry_plan.cover }}"
  when: _ufm_telemetry_leads and _ufm_telemetry_plan.cover is truthy

- name: Require a readable UTM
  ansible.builtin.import_tasks: require_utm.yml
  any_errors_fatal: true

- name: Owe
  ansible.builtin.import_tasks: owe.yml
  any_errors_fatal: true

- name: Replace the instances
  ansible.builtin.include_tasks: upgrade_wave.yml
  loop: >-
    {{ ([1] + _ufm_telemetry_planners.values() | map('extract', hostvars, ['_ufm_telemetry_rollout', 'work'])
    | map('dict2items') | flatten | map(attribute='value.steps') | flatten | map(attribute='wave') | list) | unique }}
  loop_control:
    loop_var: _ufm_telemetry_wave

- name: Register the instances
  ansible.builtin.import_tasks: finish.yml
  any_errors_fatal: true
