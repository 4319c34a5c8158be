---
- name: Ask from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  block:
    - name: Find the DTS services
      aifabric.telemetry.dts_info:
        cluster_domain: "{{ _dts_cluster_domain }}"
      module_defaults:
        aifabric.telemetry.dts_info: "{{ _dts_options }}"
      register: _dts_found

    - name: Check the SRV records from the controller, and wait for DNS for up to {{ _dts_dns_wait ~ ' s' }}
      aifabric.telemetry.dts_info:
      module_defaults:
        aifabric.telemetry.dts_info: "{{ _dts_dns_check }}"
      when: _dts_nameserver is truthy and _dts_dns_host is falsy and _dts_in_dns | length > 0
      register: _dts_controller_dns

- name: Check the SRV records from a cluster node, and wait for DNS for up to {{ _dts_dns_wait ~ ' s' }}
  aifabric.telemetry.dts_info:
  module_defaults:
    aifabric.telemetry.dts_info: "{{ _dts_dns_check }}"
  delegate_to: "{{ _dts_dns_host or 'localhost' }}"
  when: _dts_dns_host is truthy and _dts_in_dns | length > 0
  register: _dts_node_dns

- name: List the DPUs
  ansible.builtin.set_fact:
    dts_targets: "{{ query('aifabric.telemetry.dpu_targets', **(_dts_lookup | combine(_dts_options))) }}"
  vars:
    _dts_lookup:
      source: endpointslice
      cluster_domain: "{{ _dts_cluster_domain }}"
      allow_empty: true
      timeout: 30

- name: Report the DPUs
  ansible.builtin.debug:
    msg: "{{ lookup('ansible.builtin.template', 'report.j2') | trim }}"
