---
- name: Take hosts from the hostlist
  ansible.builtin.include_tasks: hostlist.yml
  when: _common_hostlist_file != '' or _common_hostlist_text | trim != ''
