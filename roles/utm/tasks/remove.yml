---
- name: Remove the UTM container
  aifabric.telemetry.utm_server:
    state: absent
    purge_data: "{{ _utm_purge_data }}"
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_engine | combine(utm_server_options) }}"
  delegate_to: "{{ _utm_machine }}"
  when: _utm_mode == 'standalone'
  register: _utm_removed
