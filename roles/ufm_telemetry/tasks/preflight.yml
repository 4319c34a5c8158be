---
- name: Survey the hosts
  ansible.builtin.import_tasks: survey.yml

- name: Report what stands in the way
  ansible.builtin.include_tasks: faults.yml
  when: _ufm_telemetry_troubled and _ufm_telemetry_found.route is defined
  run_once: "{{ _ufm_telemetry_may_skip and not _ufm_telemetry_troubled }}"  # noqa: run-once[task]
