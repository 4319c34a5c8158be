---
# For the role health, which judges the results.
- name: Ask from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  block:
    - name: Read DPF's DPUs and the endpoints of DTS
      aifabric.telemetry.dts_info:
        cluster_domain: "{{ _dts_cluster_domain }}"
        diagnose: true
      module_defaults:
        aifabric.telemetry.dts_info: "{{ _dts_options }}"
      register: _dts_found
      failed_when: false

    - name: Note what DNS can be asked
      ansible.builtin.set_fact:
        _dts_asked:
          namespace: "{{ _dts_namespace }}"
          nameserver: "{{ _dts_nameserver }}"
          dns_host: "{{ _dts_dns_host }}"
          srv_names: >-
            {{ _dts_in_dns | map(attribute='srv_name') | list
            if (_dts_nameserver or _dts_dns_host) and _dts_found.services is defined else [] }}

    - name: Read the SRV records from the controller
      aifabric.telemetry.dts_info: &srv_records
        srv_names: "{{ _dts_asked.srv_names }}"
        nameserver: "{{ _dts_nameserver }}"
        allow_missing: true
        timeout: 5
      when: _dts_asked.srv_names is truthy and _dts_dns_host is falsy
      register: _dts_controller_dns
      failed_when: false

- name: Read the SRV records from a cluster node
  aifabric.telemetry.dts_info: *srv_records
  delegate_to: "{{ _dts_dns_host or 'localhost' }}"
  when: _dts_asked.srv_names is truthy and _dts_dns_host is truthy
  register: _dts_node_dns
  failed_when: false
  ignore_unreachable: true
