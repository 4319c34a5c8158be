---
- name: Make sure that the copy of a recreated server outlives the job
  hosts: ~^netris_controllers$
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check the folder
      ansible.builtin.import_tasks: tasks/require_netris_volume.yml

- name: Deploy DPUs in Netris
  ansible.builtin.import_playbook: aifabric.telemetry.netris_dpus
