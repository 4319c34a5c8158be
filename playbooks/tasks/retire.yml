---
- name: Retire hosts that are gone for good
  ansible.builtin.include_role:
    name: aifabric.telemetry.ufm_telemetry
    tasks_from: retire
  vars:
    ufm_telemetry_leaving_hosts: "{{ _telemetry_retired }}"
  when: _telemetry_retired is truthy and ('ufm_telemetry' in group_names or 'utm_hosts' in group_names)
