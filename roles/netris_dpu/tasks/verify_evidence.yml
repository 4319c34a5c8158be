---
# For the role health, which judges the result.
- name: Read the DPUs' health in Netris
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
  failed_when: false

- name: Note the DPUs that Netris should have
  ansible.builtin.set_fact:
    _netris_dpu_described: "{{ _netris_dpu_servers }}"
