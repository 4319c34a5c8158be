---
- name: Put UTM's image on its host
  aifabric.telemetry.utm_server:
    state: staged
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_server }}"
  delegate_to: "{{ _utm_machine }}"
  when: utm_mode == 'standalone' and utm_image is truthy
