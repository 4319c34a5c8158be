---
- name: Run UTM
  ansible.builtin.include_role:
    name: aifabric.telemetry.utm
  when: "'utm_hosts' in group_names"

- name: Run the telemetry instances
  ansible.builtin.include_role:
    name: aifabric.telemetry.ufm_telemetry
    tasks_from: deploy
  when: _telemetry_runs_tis

- name: Retire hosts
  ansible.builtin.import_tasks: retire.yml
