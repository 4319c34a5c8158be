---
# Ansible runs nothing more, not even a block's `always`, once every host is unreachable. So this looks beforehand.
# One host that answers, or that needs no login, is enough to close the run as usual.
- name: Look for a host that answers
  vars:
    _telemetry_logs_in: >-
      {{ _telemetry_runs_tis
      or ('utm_hosts' in group_names
      and utm_mode | default(none) | aifabric.telemetry.answer('utm_mode', 'text', 'standalone') | lower in ['standalone', 'plugin']) }}
    _telemetry_first_is_lost: "{{ _telemetry_contact.unreachable | default(false) }}"
  block:
    - name: Try the first host
      ansible.builtin.import_tasks: contact.yml
      when: _telemetry_logs_in and ansible_play_batch is subset(groups.get('ufm_telemetry', []) + groups.get('utm_hosts', []))
      ignore_unreachable: true
      ignore_errors: true  # noqa: ignore-errors - or run_once ends the play, with exit code 0
      run_once: true  # noqa: run-once[task]

    - name: Try the others
      ansible.builtin.include_tasks: unreachable.yml
      when: _telemetry_first_is_lost
      run_once: "{{ not _telemetry_first_is_lost }}"  # noqa: run-once[task]
