---
# DPUs in Netris, the V-Nets of their VFs, and each VF's tenant in Prometheus.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [netris_controllers]

- name: Deploy DPUs in Netris
  hosts: ~^netris_controllers$
  gather_facts: false
  tasks:
    - name: Deploy
      block:
        - name: Describe the DPUs in Netris
          ansible.builtin.include_role:
            name: aifabric.telemetry.netris_dpu
      always:
        - name: Close
          ansible.builtin.import_tasks: tasks/summary.yml
