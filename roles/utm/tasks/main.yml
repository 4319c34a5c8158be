---
- name: Run the UTM container
  aifabric.telemetry.utm_server:
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_server }}"
  delegate_to: "{{ _utm_machine }}"
  when: utm_mode == 'standalone'

- name: Run UTM as a plugin of UFM
  ansible.builtin.include_tasks: plugin.yml
  when: utm_mode == 'plugin'
