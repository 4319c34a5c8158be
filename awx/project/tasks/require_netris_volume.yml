---
- name: Leave blank answers unset
  ansible.builtin.import_role:
    name: aifabric.telemetry.common
    tasks_from: blanks

- name: Check the folder for the copies of recreated servers
  ansible.builtin.import_tasks: require_volume.yml
  vars:
    _folder: "{{ netris_dpu_backup_dir | default('~/.ansible/netris', true) }}"
  when: netris_dpu_allow_server_recreation | default(false, true) | string | trim | bool
