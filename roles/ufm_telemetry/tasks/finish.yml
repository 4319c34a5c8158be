---
- name: Register
  ansible.builtin.import_tasks: register.yml
  vars:
    _ufm_telemetry_members: "{{ _ufm_telemetry_peers | map(attribute='host') | map('extract', _ufm_telemetry_plan.members) | flatten }}"
    _ufm_telemetry_ti_hosts: "{{ _ufm_telemetry_scrapes }}"

- name: Finish on the hosts that had work
  ansible.builtin.include_tasks: settle.yml
  when: (_ufm_telemetry_failure or (_ufm_telemetry_work and not ansible_check_mode)) is truthy
