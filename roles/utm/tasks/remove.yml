---
- name: Remove the UTM container
  aifabric.telemetry.utm_server:
    state: absent
    purge_data: "{{ telemetry_purge_data | default(false, true) }}"
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_engine | combine(utm_server_options) }}"
  delegate_to: "{{ _utm_machine }}"
  when: utm_mode == 'standalone'
