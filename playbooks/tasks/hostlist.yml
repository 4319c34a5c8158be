---
- name: Read the hostlist
  aifabric.telemetry.hostlist_info:
    path: "{{ _hostlist_file | expanduser | realpath if _hostlist_file else omit }}"
    text: "{{ _hostlist_text if _hostlist_text | trim else omit }}"
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  register: _hostlist

- name: Refuse to act on more hosts than the hostlist names
  ansible.builtin.fail:
    msg: >-
      The inventory's group ufm_telemetry has hosts that the hostlist does not name, such as {{ _others | first }}.
      Drop one of the two, and choose hosts with --limit.
  vars:
    _others: "{{ groups['ufm_telemetry'] | default([]) | difference(_hostlist.hosts | map(attribute='name')) }}"
  when: _others | length > 0

- name: Add the hostlist's hosts
  ansible.builtin.add_host:
    name: "{{ item.name }}"
    groups: ufm_telemetry
    ufm_telemetry_instances: "{{ item.ufm_telemetry_instances }}"
    ansible_connection: "{{ item.ansible_connection | default(omit) }}"
  loop: "{{ _hostlist.hosts }}"
  loop_control:
    label: "{{ item.name }}"
  changed_when: false

- name: Add UTM's host
  ansible.builtin.add_host:
    name: "{{ _name }}"
    groups: utm_hosts
    ansible_connection: "{{ 'local' if _name in ['localhost', '127.0.0.1'] else omit }}"
  vars:
    _wanted: "{{ utm_host | default('localhost', true) | trim }}"
    _name: "{{ _hostlist.hosts | map(attribute='name') | select('match', _wanted | regex_escape ~ '$', ignorecase=true) | first | default(_wanted) }}"
  when:
    - utm_image | default('', true) != '' or utm_host | default('', true) != ''
    - groups['utm_hosts'] | default([]) | length == 0
  changed_when: false
