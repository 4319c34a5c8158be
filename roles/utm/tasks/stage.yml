---
- name: Put UTM's image on its host {{ _utm_load_limit }}
  aifabric.telemetry.utm_server:
    state: staged
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_server }}"
  delegate_to: "{{ _utm_machine }}"
  when: _utm_mode == 'standalone' and _utm_image is truthy
  register: _utm_staged

- name: Put the plugin's image on UFM's hosts
  ansible.builtin.include_tasks: plugin_stage.yml
  when: _utm_mode == 'plugin' and _utm_image is truthy
