---
- name: Take back what was added to DTS
  ansible.builtin.import_tasks: service.yml
  vars:
    _dts_state: absent
