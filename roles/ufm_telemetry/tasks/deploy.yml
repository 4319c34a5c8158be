---
- name: Plan the rollout
  ansible.builtin.import_tasks: rollout.yml

# Only Prometheus's targets are not part of the plan.
- name: Carry out a plan that has work
  ansible.builtin.include_tasks: converge.yml
  when: inventory_hostname in _ufm_telemetry_leaders.stack or (not _ufm_telemetry_settled and _ufm_telemetry_found.route is defined)
  run_once: >-  # noqa: run-once[task]
    {{ _ufm_telemetry_may_skip and _ufm_telemetry_settled and _ufm_telemetry_leaders.stack is subset(ansible_play_batch[:1]) }}
