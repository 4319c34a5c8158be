---
- name: Read the DPUs' health
  aifabric.telemetry.netris_dpu_info:
    servers: "{{ _netris_dpu_servers | map(attribute='name') | list or omit }}"
  module_defaults:
    group/aifabric.telemetry.netris: "{{ _netris_dpu_login }}"
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  register: _netris_dpu_health

- name: Require every DPU to be registered and healthy
  ansible.builtin.assert:
    that: _netris_dpu_faults == ''
    fail_msg: "{{ _netris_dpu_faults }}"
    success_msg: "DPUs that Netris finds healthy: {{ _netris_dpu_health.dpus | length }}."
  vars:
    _netris_dpu_faults: "{{ lookup('ansible.builtin.template', 'faults.j2') | trim }}"
