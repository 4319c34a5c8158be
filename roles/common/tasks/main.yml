---
# The name does more than it shows: Ansible works it out in its main process, where it unsets the blank extra variables
# for the whole run. It also loads the lookup there, which each task's own process would otherwise do anew.
- name: Read the inventory{{ lookup('aifabric.telemetry._run', 'unset_blanks') }}
  aifabric.telemetry._playbook:
    step: prepare
  run_once: true  # noqa: run-once[task]
  tags: always

- name: Take hosts from the hostlist
  ansible.builtin.include_tasks: hostlist.yml
  when: query('aifabric.telemetry._run', 'new_hosts') | length > 0
  tags: always
