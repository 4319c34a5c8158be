---
# The first play of every playbook. One host does the work, and a fault here ends the run.
- name: Read the inventory
  # No task can refuse a limit that matches no host: Ansible would run nothing, and exit 0.
  hosts: >-
    {{ 'all:localhost' if groups['all'] | length > 0 or ansible_limit | default('localhost') is search('localhost|127.0.0.1|@')
    else undef('With no inventory, the limit must name localhost, which reads the hostlist. Give --limit localhost,' ~ ansible_limit) }}
  gather_facts: false
  any_errors_fatal: true
  run_once: true  # noqa: run-once[play]
  tasks:
    # Not as a role, whose end Ansible would note for every host of the inventory.
    - name: Read the inventory, or the hostlist
      ansible.builtin.import_tasks: ../../roles/common/tasks/main.yml
