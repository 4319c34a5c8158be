---
- name: Add the hostlist's hosts
  ansible.builtin.add_host:
    name: "{{ _common_host.name }}"
    groups: "{{ _common_host.groups }}"
    ufm_telemetry_instances: "{{ _common_host.ufm_telemetry_instances | default(omit) }}"
    ansible_connection: "{{ _common_host.ansible_connection | default(omit) }}"
  loop: "{{ query('aifabric.telemetry._run', 'new_hosts') }}"
  loop_control:
    loop_var: _common_host
    label: "{{ _common_host.name }}"
  changed_when: false
  tags: always
