---
# DTS and the monitoring stack.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [dpf_clusters, monitoring_clusters]

- name: Deploy DPU monitoring
  hosts: ~^(dpf_clusters|monitoring_clusters)$
  gather_facts: false
  tasks:
    - name: Deploy
      block:
        - name: Monitor the DPUs
          ansible.builtin.import_tasks: tasks/dpu_monitoring.yml
      always:
        - name: Close
          ansible.builtin.import_tasks: tasks/summary.yml
