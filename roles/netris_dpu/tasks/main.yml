---
- name: Work on Netris from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.netris: "{{ _netris_dpu_login }}"
    aifabric.telemetry.netris_server_dpus: "{{ _netris_dpu_server_options }}"
    aifabric.telemetry.netris_vnet_ports: "{{ _netris_dpu_vnet_options }}"
  block:
    - name: Check before any change
      ansible.builtin.import_tasks: preflight.yml

    # A recreation that was cut short at its very end has only its backup left to discard.
    - name: Register the DPUs
      aifabric.telemetry.netris_server_dpus:
      when:
        - not ansible_check_mode and _netris_dpu_servers is truthy
        - _netris_dpu_servers_change or _netris_dpu_allow_server_recreation
      register: _netris_dpu_registered

    # A recreated server has lost memberships that the plan still saw.
    - name: Attach the ports to their V-Nets, after waiting for the DPUs' heartbeats for up to {{ _netris_dpu_wait_timeout ~ ' s' }}
      aifabric.telemetry.netris_vnet_ports:
        planned_vfs: "{{ _netris_dpu_planned_vfs }}"
      when:
        - not ansible_check_mode and _netris_dpu_vnets is truthy
        - _netris_dpu_vnets_change or _netris_dpu_servers_change
      register: _netris_dpu_attached

    # All of them, and not only this inventory's: the mapping is replaced whole.
    - name: Read the V-Net of every VF
      aifabric.telemetry.netris_dpu_info:
        memberships: true
        health: false
      when: _netris_dpu_publishes
      register: _netris_dpu_memberships

- name: Tell Prometheus each VF's tenant
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
    tasks_from: tenants
  vars:
    monitoring_tenant_vfs: "{{ _netris_dpu_memberships.vfs }}"
  when: _netris_dpu_publishes
