---
# A fabric is known by its subnet manager, which changes on a failover.
- name: Look again before believing in two fabrics
  ansible.builtin.include_tasks: survey.yml
  when: _ufm_telemetry_findings.mixed_fabrics is truthy

- name: Show the faults of all hosts
  ansible.builtin.debug:
    msg: "{{ _ufm_telemetry_findings.table }}"
  when: _ufm_telemetry_findings.table is truthy
  run_once: true  # noqa: run-once[task]

- name: Stop the run on mixed fabrics
  ansible.builtin.fail:
    msg: "{{ _ufm_telemetry_findings.mixed_fabrics | join(' ') }}"
  when: _ufm_telemetry_findings.mixed_fabrics is truthy
  run_once: true  # noqa: run-once[task]
  any_errors_fatal: true

- name: Skip the hosts that have faults
  ansible.builtin.fail:
    msg: "{{ _ufm_telemetry_route.faults | join(' ') }}"
  when: _ufm_telemetry_route.faults is truthy
