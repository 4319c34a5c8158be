---
# Follows each chain of the monitoring to its end, and names the first broken link. Changes nothing.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry, dpf_clusters, monitoring_clusters, netris_controllers]
    _telemetry_part_required: true

- name: Verify fabric telemetry
  hosts: ~^(ufm_telemetry|utm_hosts|dpf_clusters|monitoring_clusters|netris_controllers)$
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Prove that data flows
      ansible.builtin.import_tasks: tasks/verify.yml
      vars:
        _health_required: true
