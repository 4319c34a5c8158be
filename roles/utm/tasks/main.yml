---
- name: Run the UTM container
  aifabric.telemetry.utm_server:
    image: "{{ utm_image or omit }}"
    settings: "{{ utm_settings }}"
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_server }}"
  delegate_to: "{{ _utm_machine }}"
  when: utm_mode == 'standalone'
