---
- name: Run the UTM container
  aifabric.telemetry.utm_server:
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_server }}"
  delegate_to: "{{ _utm_machine }}"
  when: utm_mode == 'standalone'
