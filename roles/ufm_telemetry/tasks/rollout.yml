---
- name: Choose leaders
  ansible.builtin.import_tasks: leaders.yml

- name: Remember who plans
  ansible.builtin.set_fact:
    _ufm_telemetry_planners: "{{ _ufm_telemetry_leaders.utm_url }}"
  run_once: true  # noqa: run-once[task]

- name: Plan the members
  ansible.builtin.include_tasks: rollout_plan.yml
  when: _ufm_telemetry_leads
