---
- name: Make sure that nothing will change
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  run_once: true  # noqa: run-once[play]
  tasks:
    - name: Refuse to run outside check mode
      ansible.builtin.fail:
        msg: This playbook only looks. Set the job's type to Check, or give --check.
      when: not ansible_check_mode

    - name: Tell the workflow which commit is checked
      ansible.builtin.set_stats:
        data:
          telemetry_checked_commit: "{{ awx_project_revision }}"
        aggregate: false
      when: awx_project_revision is defined

- name: Plan fabric telemetry
  ansible.builtin.import_playbook: aifabric.telemetry.site
