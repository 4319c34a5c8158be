---
- name: Leave blank answers unset
  ansible.builtin.import_role:
    name: aifabric.telemetry.common
    tasks_from: blanks

- name: Check the folder for the copies of recreated servers
  ansible.builtin.import_tasks: require_volume.yml
  vars:
    _folder: "{{ netris_dpu_backup_dir | default(none) | aifabric.telemetry.answer('netris_dpu_backup_dir', 'text', '~/.ansible/netris') }}"
  when: netris_dpu_allow_server_recreation | default(none) | aifabric.telemetry.answer('netris_dpu_allow_server_recreation', 'bool', false)
