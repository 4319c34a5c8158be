---
- name: Run UTM
  ansible.builtin.include_role:
    name: aifabric.telemetry.utm
  when: "'utm_hosts' in group_names"

- name: Run the telemetry instances
  ansible.builtin.import_role:
    name: aifabric.telemetry.ufm_telemetry
    tasks_from: deploy
    rolespec_validate: false  # it has no options, and acts on the hosts that preflight has checked

- name: Retire hosts
  ansible.builtin.import_tasks: retire.yml
