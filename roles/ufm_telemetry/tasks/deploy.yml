---
- name: Read UTM's members
  aifabric.telemetry._ti_fleet:
    step: plan
    service: "{{ _ufm_telemetry_service }}"
  loop: "{{ query('aifabric.telemetry._run', 'utms') }}"
  loop_control:
    loop_var: _ufm_telemetry_service
    label: "{{ _ufm_telemetry_service.name }}"
  delegate_to: "{{ _ufm_telemetry_service.caller or omit }}"
  run_once: true  # noqa: run-once[task]
  tags: ufm_telemetry

- name: Carry out the plan
  ansible.builtin.include_tasks: apply.yml
  when: lookup('aifabric.telemetry._run', 'rollout_is_due')
  run_once: "{{ lookup('aifabric.telemetry._run', 'once_unless_due') }}"  # noqa: run-once[task]
  tags: ufm_telemetry
