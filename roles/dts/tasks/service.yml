---
- name: Make the metrics port of DTS {{ _dts_state ~ (', and wait for DPF for up to %s s' % _dts_wait_timeout if _dts_wait else '') }}
  aifabric.telemetry.dts_service:
    state: "{{ _dts_state }}"
    port: "{{ omit if _dts_port == '' else _dts_port }}"
    allow_node_effect: "{{ _dts_allow_node_effect }}"
    wait: "{{ _dts_wait }}"
    wait_timeout: "{{ _dts_wait_timeout }}"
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
