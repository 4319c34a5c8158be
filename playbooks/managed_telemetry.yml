---
# UTM and the telemetry instances, registered with UTM and Prometheus.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry, utm_hosts]

- name: Deploy managed telemetry
  hosts: ~^(ufm_telemetry|utm_hosts)$
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Close the run if no host can be reached
      ansible.builtin.import_tasks: tasks/reach.yml

    - name: Deploy
      block:
        - name: Check before any change
          ansible.builtin.import_tasks: tasks/preflight.yml

        - name: Collect InfiniBand telemetry
          ansible.builtin.import_tasks: tasks/managed_telemetry.yml
      always:
        - name: Close
          ansible.builtin.import_tasks: tasks/summary.yml
