---
- name: Choose leaders
  ansible.builtin.import_tasks: leaders.yml

- name: Plan the members
  ansible.builtin.include_tasks: rollout_plan.yml
  when: inventory_hostname in _ufm_telemetry_leaders.utm_url.values()
  run_once: "{{ _ufm_telemetry_may_skip and _ufm_telemetry_leaders.utm_url.values() is subset(ansible_play_batch[:1]) }}"  # noqa: run-once[task]

- name: Remember who planned, and whether anything is to do
  ansible.builtin.set_fact:
    _ufm_telemetry_planners: "{{ _ufm_telemetry_leaders.utm_url }}"
    _ufm_telemetry_settled: >-
      {{ _ufm_telemetry_leaders.utm_url.values() | map('extract', hostvars, ['_ufm_telemetry_rollout', 'settled']) | map('default', false) is all }}
  run_once: true  # noqa: run-once[task]
