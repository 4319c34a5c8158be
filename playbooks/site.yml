---
# Everything that the inventory describes, then the proof that data flows.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry, utm_hosts, dpf_clusters, monitoring_clusters, netris_controllers]

# One play for all parts: Ansible ends a run when all hosts of a play fail, and most parts have a single host.
- name: Deploy fabric telemetry
  hosts: ~^(ufm_telemetry|utm_hosts|dpf_clusters|monitoring_clusters|netris_controllers)$
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Close the run if no host can be reached
      ansible.builtin.import_tasks: tasks/reach.yml
      vars:
        _telemetry_verifies: true

    - name: Deploy
      block:
        - name: Check before any change
          ansible.builtin.import_tasks: tasks/preflight.yml

        - name: Monitor the DPUs
          ansible.builtin.import_tasks: tasks/dpu_monitoring.yml

        - name: Collect InfiniBand telemetry
          ansible.builtin.import_tasks: tasks/managed_telemetry.yml

        # Last, because it may wait for the DPUs' agents, and it publishes to the monitoring stack.
        - name: Describe the DPUs in Netris
          ansible.builtin.include_role:
            name: aifabric.telemetry.netris_dpu
          when: "'netris_controllers' in group_names"
      always:
        - name: Close
          ansible.builtin.import_tasks: tasks/summary.yml

        # Or an earlier report would go on saying that all is well.
        - name: Report the health when no host is left
          ansible.builtin.include_role:
            name: aifabric.telemetry.health
            rolespec_validate: false
          vars:
            _health_whole_play: true
          when: ansible_play_hosts | length == 0 and not ansible_check_mode
          run_once: true  # noqa: run-once[task]

    - name: Prove that data flows
      ansible.builtin.import_tasks: tasks/verify.yml
      vars:
        health_wait: true
      when: not ansible_check_mode
