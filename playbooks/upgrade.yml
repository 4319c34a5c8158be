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
    - name: Check the answers that are needed only after staging
      ansible.builtin.set_fact:
        _telemetry_checked_batches: "{{ _telemetry_batches }}"
        _telemetry_checked_coverage_loss: >-
          {{ ufm_telemetry_allow_coverage_loss | default(none) | aifabric.telemetry.answer('ufm_telemetry_allow_coverage_loss', 'bool', false) }}
      run_once: true  # noqa: run-once[task]

    - name: Close the run if no host can be reached
      ansible.builtin.import_tasks: tasks/reach.yml

    - name: Stage
      block:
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

        # Without a task to follow, ansible-core 2.16 takes no error above for fatal.
        - name: End the step
          ansible.builtin.meta: noop
      always:
        - name: End the run when no host is left
          ansible.builtin.include_tasks: tasks/summary.yml
          when: ansible_play_hosts | length == 0

- name: Upgrade the telemetry instances
  hosts: ufm_telemetry
  serial: "{{ _telemetry_batches }}"
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Upgrade a batch
      block:
        - name: Pause, replace, prove and resume
          ansible.builtin.include_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: upgrade
          when: _telemetry_runs_tis and not ansible_check_mode and '_telemetry_stopped' not in groups

        # Without a task to follow, ansible-core 2.16 takes no error above for fatal.
        - name: End the step
          ansible.builtin.meta: noop
      always:
        - name: End the run at a batch that failed
          ansible.builtin.include_tasks: tasks/stop_upgrade.yml
          when: inventory_hostname not in ansible_play_batch

- name: Close the upgrade
  hosts: ~^(ufm_telemetry|utm_hosts)$
  gather_facts: false
  tasks:
    - name: Close, unless a batch has
      ansible.builtin.include_tasks: tasks/summary.yml
      when: "'_telemetry_stopped' not in groups"
      run_once: true  # noqa: run-once[task]
