---
- name: Give UFM's standby hosts the plugin's image
  ansible.builtin.include_tasks: standby.yml
  when: query('aifabric.telemetry._run', 'standby_hosts') | length > 0
  run_once: "{{ lookup('aifabric.telemetry._run', 'once_unless_standby') }}"  # noqa: run-once[task]
  tags: utm

- name: Run UTM, and wait for its answer for up to {{ lookup('aifabric.telemetry._setting', 'utm_wait_timeout') ~ ' s' }}
  aifabric.telemetry._utm:
    step: run
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  tags: utm
