---
- name: Verify the telemetry instances
  ansible.builtin.include_role:
    name: aifabric.telemetry.ufm_telemetry
    tasks_from: verify
  when: _telemetry_runs_tis

- name: Verify the cluster
  ansible.builtin.include_tasks: verify_cluster.yml
  when: "'dpf_clusters' in group_names or 'monitoring_clusters' in group_names"

- name: Verify the DPUs in Netris
  ansible.builtin.include_role:
    name: aifabric.telemetry.netris_dpu
    tasks_from: verify
  when: "'netris_controllers' in group_names"
