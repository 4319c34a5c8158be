---
- name: Explain
  ansible.builtin.import_tasks: explain.yml
  vars:
    _ufm_telemetry_complaint: "{{ _ufm_telemetry_failure.msg }}"

- name: Require this host's members
  ansible.builtin.import_tasks: require_utm.yml
