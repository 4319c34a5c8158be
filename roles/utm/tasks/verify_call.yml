---
- name: Read UTM's members and coverage
  aifabric.telemetry.utm_info:
  module_defaults:
    aifabric.telemetry.utm_info: "{{ _utm_api }}"
  register: _utm_health
  failed_when: false
  ignore_unreachable: true
