---
- name: Ask each instance for samples
  aifabric.telemetry.ufm_telemetry_info:
    instances: "{{ ufm_telemetry_instances }}"
    docker_host: "{{ _ufm_telemetry_engine.docker_host }}"
    data_root: "{{ _ufm_telemetry_engine.data_root }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  register: _ufm_telemetry_health

- name: Require samples from each instance
  ansible.builtin.assert:
    that: _ufm_telemetry_faults | length == 0
    fail_msg: "{{ _ufm_telemetry_faults | join(' ') }}"
    success_msg: "Serving samples: {{ _ufm_telemetry_found.route.targets | join(', ') }}."
  vars:
    _ufm_telemetry_faults: "{{ _ufm_telemetry_health.instances | map(attribute='fault') | select | list }}"
