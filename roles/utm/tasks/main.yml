---
- name: Run the UTM container, and wait for its answer for up to {{ _utm_wait_timeout ~ ' s ' ~ _utm_load_limit }}
  aifabric.telemetry.utm_server:
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_server }}"
  delegate_to: "{{ _utm_machine }}"
  when: _utm_mode == 'standalone'
  register: _utm_ran

- name: Run UTM as a plugin of UFM
  ansible.builtin.include_tasks: plugin.yml
  when: _utm_mode == 'plugin'
