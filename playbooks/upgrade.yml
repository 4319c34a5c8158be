---
# A new TI or UTM version, batch by batch, with no group left uncovered. A batch that fails goes back, and ends the run.
# Ansible ends a run at a play whose hosts have all failed, so each play may be the one that closes it.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_playbook: upgrade

- name: Stage everywhere, and upgrade UTM
  hosts: ~^(ufm_telemetry|utm_hosts)$
  gather_facts: false
  vars:
    _telemetry_playbook: upgrade
  tasks:
    - name: Stage
      block:
        - name: Check before any change
          ansible.builtin.import_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: preflight
            rolespec_validate: false

        - name: Stage the instances' new version
          ansible.builtin.import_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: stage
            rolespec_validate: false

        - name: Stage UTM's new version
          ansible.builtin.import_role:
            name: aifabric.telemetry.utm
            tasks_from: stage
            rolespec_validate: false
          when: "'utm_hosts' in group_names"
          any_errors_fatal: true

        - name: Upgrade UTM
          ansible.builtin.import_role:
            name: aifabric.telemetry.utm
            rolespec_validate: false
          when: "'utm_hosts' in group_names"
          any_errors_fatal: true

        # Without a task to follow, ansible-core 2.16 takes no error above for fatal.
        - name: Go on to the instances
          ansible.builtin.debug:
            msg: The new version is staged.
            verbosity: 1
          run_once: true  # noqa: run-once[task]
      always:
        - name: What changed, and where to look
          aifabric.telemetry._playbook:
            step: close
          when: ansible_play_hosts | length == 0
          run_once: true  # noqa: run-once[task]
          tags: always

- name: Upgrade the telemetry instances
  hosts: ufm_telemetry
  serial: "{{ lookup('aifabric.telemetry._setting', 'ufm_telemetry_upgrade_batch') }}"
  gather_facts: false
  vars:
    _telemetry_playbook: upgrade
  tasks:
    - name: Upgrade a batch
      block:
        - name: Pause, replace, prove and resume
          ansible.builtin.import_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: upgrade
            rolespec_validate: false
      always:
        - name: What changed, and where to look
          aifabric.telemetry._playbook:
            step: close
          when: inventory_hostname not in ansible_play_batch
          tags: always

- name: Close the upgrade
  hosts: ~^(ufm_telemetry|utm_hosts)$
  gather_facts: false
  vars:
    _telemetry_playbook: upgrade
  tasks:
    - name: What changed, and where to look
      aifabric.telemetry._playbook:
        step: close
      run_once: true  # noqa: run-once[task]
      tags: always
