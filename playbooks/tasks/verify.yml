---
- name: Look at the hosts, DPF and Netris
  ansible.builtin.include_role:
    name: aifabric.telemetry.{{ _telemetry_role }}
    tasks_from: verify_evidence
  loop: >-
    {{ (['ufm_telemetry'] if _telemetry_runs_tis or 'utm_hosts' in group_names else [])
    + (['dts'] if 'dpf_clusters' in group_names else [])
    + (['netris_dpu'] if 'netris_controllers' in group_names else []) }}
  loop_control:
    loop_var: _telemetry_role
  vars:
    _ufm_telemetry_verified: "{{ ufm_telemetry_instances if _telemetry_runs_tis else [] }}"

- name: Report the health
  ansible.builtin.import_role:
    name: aifabric.telemetry.health
    rolespec_validate: false
  vars:
    _health_whole_play: true
