---
- name: Ask each container for samples
  aifabric.telemetry.ufm_telemetry_info:
    instances: "{{ ufm_telemetry_instances }}"
    docker_host: "{{ _ufm_telemetry_engine }}"
    data_root: "{{ _ufm_telemetry_root }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  register: _ufm_telemetry_health
  when: ufm_telemetry_bringup_package is falsy

- name: Read the bring-up package's instances
  ansible.builtin.import_tasks: call.yml
  vars:
    _ufm_telemetry_step: Ask each bring-up instance for samples
    _ufm_telemetry_call:
      instances: "{{ ufm_telemetry_instances }}"
    _ufm_telemetry_reading: true
  when: ufm_telemetry_bringup_package is truthy

- name: Require samples from each instance
  ansible.builtin.assert:
    that: _ufm_telemetry_faults == []
    fail_msg: "{{ _ufm_telemetry_faults | join(' ') }}"
    success_msg: "Serving samples: {{ _ufm_telemetry_expected | join(', ') or 'none, as all are paused' }}."
  vars:
    _ufm_telemetry_expected: "{{ _ufm_telemetry_route.targets | reject('in', hostvars[_ufm_telemetry_leader]._ufm_telemetry_paused) | list }}"
    _ufm_telemetry_rows: >-
      {{ (_ufm_telemetry_result if ufm_telemetry_bringup_package else _ufm_telemetry_health).instances
      | selectattr('port', 'in', _ufm_telemetry_expected | map('split', ':') | map('last') | map('int') | list) | list }}
    _ufm_telemetry_faults: >-
      {{ _ufm_telemetry_rows | map(attribute='reasons' if ufm_telemetry_bringup_package else 'fault') | select | flatten }}
