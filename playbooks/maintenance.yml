---
# Pauses or resumes the telemetry instances of this run's hosts: -e telemetry_maintenance=pause, or resume.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry]

- name: Pause or resume telemetry instances
  hosts: ufm_telemetry
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Pause or resume
      block:
        - name: Tell UTM
          ansible.builtin.include_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: maintenance
          when: _telemetry_runs_tis
      always:
        - name: Close
          ansible.builtin.import_tasks: tasks/summary.yml
