---
- name: Expose DTS
  ansible.builtin.import_tasks: service.yml
  vars:
    _dts_state: present

- name: Report its targets
  ansible.builtin.import_tasks: info.yml
