---
- name: Log in and read the version
  aifabric.telemetry.netris_dpu_info:
    servers: []
    health: false
  register: _netris_dpu_controller

- name: Refuse a Netris that knows no DPUs
  ansible.builtin.fail:
    msg: Netris is at version {{ _netris_dpu_controller.version }}, and DPUs need 4.7 or later. Upgrade the controller.
  vars:
    _netris_dpu_release: "{{ _netris_dpu_controller.version | default('', true) | regex_findall('^\\D*(\\d+\\.\\d+)') }}"
  when: _netris_dpu_release is truthy and _netris_dpu_release[0] is version('4.7', '<')

# In check mode these two plans are the result. A real run reports its changes where it makes them.
- name: Plan the DPUs
  aifabric.telemetry.netris_server_dpus:
  check_mode: true
  changed_when: ansible_check_mode and _netris_dpu_servers_change
  when: _netris_dpu_servers is truthy
  register: _netris_dpu_server_plan

- name: Plan the V-Nets
  aifabric.telemetry.netris_vnet_ports:
    planned_vfs: "{{ _netris_dpu_planned_vfs }}"
  check_mode: true
  changed_when: ansible_check_mode and _netris_dpu_vnets_change
  when: _netris_dpu_vnets is truthy
  register: _netris_dpu_vnet_plan

# The plan of the V-Nets accepts these, since they still exist.
- name: Refuse to attach VFs that this run destroys
  ansible.builtin.fail:
    msg: >-
      netris_dpu_vnets lists {{ _netris_dpu_doomed[:20] | join(', ') }}{{ ' and more' if _netris_dpu_doomed[20:] else '' }},
      which netris_dpu_servers would destroy. Take them out of the V-Nets, or keep their DPU and its VF count.
      Nothing has been changed.
  vars:
    _netris_dpu_lost: >-
      {{ _netris_dpu_server_plan.lost | default([]) | map(attribute='vfs') | flatten | difference(_netris_dpu_planned_vfs) }}
    _netris_dpu_doomed: >-
      {{ lookup('ansible.builtin.template', 'wanted_ports.j2') | default('', true) | split | intersect(_netris_dpu_lost) | sort }}
  when: _netris_dpu_lost is truthy and _netris_dpu_doomed is truthy

# A server that is being recreated may not exist just now.
- name: Read the heartbeats
  aifabric.telemetry.netris_dpu_info:
    servers: "{{ _netris_dpu_planned_servers | rejectattr('action', 'eq', 'recreate') | map(attribute='name') | list }}"
  when: _netris_dpu_require_heartbeat and _netris_dpu_planned_servers is truthy
  register: _netris_dpu_before

- name: Report the prerequisites
  ansible.builtin.debug:
    msg: "{{ lookup('ansible.builtin.template', 'prerequisites.j2').splitlines() }}"
