---
- name: Clear
  ansible.builtin.import_tasks: clear.yml
  ignore_unreachable: true
  when: _ufm_telemetry_failure is falsy and _ufm_telemetry_work.intents | default({}) is truthy

- name: Explain
  ansible.builtin.import_tasks: explain.yml
  vars:
    _ufm_telemetry_complaint: "{{ (_ufm_telemetry_trouble + _ufm_telemetry_refusals) | join(' ') if _ufm_telemetry_fault == '' else '' }}"

- name: Stop the upgrade
  ansible.builtin.fail:
    msg: >-
      The upgrade stops at this batch, and later hosts are untouched.
      {{ (_ufm_telemetry_trouble + _ufm_telemetry_refusals) | unique | join(' ') }}{{ _ufm_telemetry_because }}
      {{ 'Going back failed too: ' ~ _ufm_telemetry_result.msg
      if _ufm_telemetry_result is not skipped and not _ufm_telemetry_result.ready | default(false) else '' }}
