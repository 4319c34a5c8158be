---
# The name does more than it shows: Ansible works it out in its main process, where it unsets the blank extra variables
# for the whole run. It also loads the lookup there, which each task's own process would otherwise do anew.
- name: Read the inventory{{ lookup('aifabric.telemetry._run', 'unset_blanks') }}
  aifabric.telemetry._playbook:
    step: prepare
  run_once: true  # noqa: run-once[task]
  tags: always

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
