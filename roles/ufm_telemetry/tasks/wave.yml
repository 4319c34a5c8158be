---
# A host fails only at the last task, so the instances are resumed whatever has gone wrong.
- name: Note on the host which instances are to run
  aifabric.telemetry._ti_host:
    step: note
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  ignore_errors: true  # noqa: ignore-errors
  tags: ufm_telemetry

- name: Pause the instances
  aifabric.telemetry._ti_fleet:
    step: pause
    service: "{{ _ufm_telemetry_service }}"
    wave: "{{ _ufm_telemetry_wave }}"
  loop: "{{ query('aifabric.telemetry._run', 'utms') }}"
  loop_control:
    loop_var: _ufm_telemetry_service
    label: "{{ _ufm_telemetry_service.name }}"
  delegate_to: "{{ _ufm_telemetry_service.caller or omit }}"
  run_once: true  # noqa: run-once[task]
  tags: ufm_telemetry

- name: Replace the instances, and wait for samples for up to {{ lookup('aifabric.telemetry._setting', 'ufm_telemetry_wait_timeout') ~ ' s' }}
  aifabric.telemetry._ti_host:
    step: replace
    wave: "{{ _ufm_telemetry_wave }}"
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  ignore_errors: true  # noqa: ignore-errors
  tags: ufm_telemetry

- name: Go back if any host of the batch has failed
  aifabric.telemetry._ti_host:
    step: go_back
    wave: "{{ _ufm_telemetry_wave }}"
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  ignore_errors: true  # noqa: ignore-errors
  tags: ufm_telemetry

- name: Resume the instances
  aifabric.telemetry._ti_fleet:
    step: resume
    service: "{{ _ufm_telemetry_service }}"
    wave: "{{ _ufm_telemetry_wave }}"
  loop: "{{ query('aifabric.telemetry._run', 'services') }}"
  loop_control:
    loop_var: _ufm_telemetry_service
    label: "{{ _ufm_telemetry_service.name }}"
  delegate_to: "{{ _ufm_telemetry_service.caller or omit }}"
  run_once: true  # noqa: run-once[task]
  tags: ufm_telemetry

- name: Finish, or stop the upgrade
  aifabric.telemetry._ti_host:
    step: finish_wave
    wave: "{{ _ufm_telemetry_wave }}"
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  tags: ufm_telemetry
