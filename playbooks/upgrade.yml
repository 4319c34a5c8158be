---
# A new TI or UTM version, batch by batch, with no group left uncovered. A batch that fails goes back, and ends the run.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry, utm_hosts]

- name: Stage everywhere, and upgrade UTM
  hosts: ~^(ufm_telemetry|utm_hosts)$
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Check before any change
      ansible.builtin.import_tasks: tasks/preflight.yml

    - name: Stage the telemetry instances' new version
      ansible.builtin.include_role:
        name: aifabric.telemetry.ufm_telemetry
        tasks_from: stage
      when: _telemetry_runs_tis

    - name: Stage and replace UTM
      when: "'utm_hosts' in group_names"
      any_errors_fatal: true
      block:
        - name: Stage UTM's new version
          ansible.builtin.include_role:
            name: aifabric.telemetry.utm
            tasks_from: stage

        - name: Upgrade UTM
          ansible.builtin.include_role:
            name: aifabric.telemetry.utm

- name: Upgrade the telemetry instances
  hosts: ufm_telemetry
  serial: "{{ ufm_telemetry_upgrade_batch | default(1, true) }}"
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Pause, replace, prove and resume
      ansible.builtin.include_role:
        name: aifabric.telemetry.ufm_telemetry
        tasks_from: upgrade
      when: _telemetry_runs_tis and not ansible_check_mode
