---
- name: Try each host
  ansible.builtin.import_tasks: contact.yml
  when: _telemetry_logs_in
  ignore_unreachable: true

- name: Count the hosts that answer
  ansible.builtin.set_fact:
    _telemetry_all_are_lost: >-
      {{ ansible_play_batch | map('extract', hostvars, '_telemetry_contact') | reject('unreachable') | list == [] }}
  run_once: true  # noqa: run-once[task]

- name: Close a run that can reach no host
  when: _telemetry_all_are_lost
  block:
    - name: Close
      ansible.builtin.include_tasks: summary.yml

    - name: Report the health
      ansible.builtin.include_tasks: tasks/verify.yml
      when: _telemetry_verifies is defined and not ansible_check_mode
  always:
    - name: Leave the run as unreachable
      ansible.builtin.import_tasks: contact.yml

    - name: Leave the run, which is closed
      ansible.builtin.fail:
        msg: This host answers again, too late for this run. Run again.
