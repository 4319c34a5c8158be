---
- name: Read the hostlist
  aifabric.telemetry.hostlist_info:
    path: "{{ _common_hostlist_file | expanduser | realpath if _common_hostlist_file else omit }}"
    text: "{{ _common_hostlist_text or omit }}"
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  register: _common_hostlist

- name: Refuse to act on more hosts than the hostlist names
  ansible.builtin.fail:
    msg: >-
      The inventory's group ufm_telemetry has hosts that the hostlist does not name, such as {{ _common_others | first }}.
      Drop one of the two, and choose hosts with --limit.
  vars:
    _common_others: "{{ groups['ufm_telemetry'] | default([]) | difference(_common_hostlist.hosts | map(attribute='name')) }}"
  when: _common_others | length > 0

- name: Add the hostlist's hosts
  ansible.builtin.add_host:
    name: "{{ item.name }}"
    groups: ufm_telemetry
    ufm_telemetry_instances: "{{ item.ufm_telemetry_instances }}"
    ansible_connection: "{{ item.ansible_connection | default(omit) }}"
  loop: "{{ _common_hostlist.hosts }}"
  loop_control:
    label: "{{ item.name }}"
  changed_when: false

- name: Add UTM's host
  ansible.builtin.add_host:
    name: "{{ _common_name }}"
    groups: utm_hosts
    ansible_connection: "{{ 'local' if _common_name in ['localhost', '127.0.0.1'] else omit }}"
  vars:
    _common_wanted: "{{ _common_utm_host or 'localhost' }}"
    _common_name: >-
      {{ _common_hostlist.hosts | map(attribute='name') | select('match', _common_wanted | regex_escape ~ '$', ignorecase=true)
      | first | default(_common_wanted) }}
  when:
    - _common_utm_image != '' or _common_utm_host != ''
    - groups['utm_hosts'] | default([]) | length == 0
  changed_when: false
