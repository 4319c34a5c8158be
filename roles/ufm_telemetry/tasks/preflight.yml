---
- name: Survey the hosts
  ansible.builtin.import_tasks: survey.yml

- name: Report what stands in the way
  ansible.builtin.include_tasks: faults.yml
  when: (_ufm_telemetry_findings.table or _ufm_telemetry_findings.mixed_fabrics) is truthy
