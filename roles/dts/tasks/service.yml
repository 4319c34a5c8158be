---
- name: Make the metrics port of DTS {{ _dts_state }}
  aifabric.telemetry.dts_service:
    state: "{{ _dts_state }}"
    port: "{{ omit if dts_port in ['', none] else dts_port }}"
    allow_node_effect: "{{ dts_allow_node_effect }}"
    wait: "{{ dts_wait }}"
    wait_timeout: "{{ dts_wait_timeout }}"
  module_defaults:
    aifabric.telemetry.dts_service: "{{ _dts_options }}"
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  register: _dts_change

- name: Show the planned patch and its effect on hosts
  ansible.builtin.debug:
    msg: "{{ _dts_change.patches }}"
  when: ansible_check_mode and _dts_change is changed
