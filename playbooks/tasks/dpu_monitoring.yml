---
- name: Check the stack's settings before DTS changes
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
    tasks_from: preflight
    rolespec_validate: false  # main has the options
  when: "'monitoring_clusters' in group_names"

- name: Expose DTS
  ansible.builtin.include_role:
    name: aifabric.telemetry.dts
  when: "'dpf_clusters' in group_names"

- name: Install the monitoring stack
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
  when: "'monitoring_clusters' in group_names"
