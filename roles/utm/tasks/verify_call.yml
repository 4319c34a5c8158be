---
- name: Read UTM's members and coverage, and wait out a hand-over of ports for up to {{ _utm_hand_over ~ ' s' }}
  aifabric.telemetry.utm_info:
    coverage_wait_timeout: "{{ _utm_hand_over }}"
  module_defaults:
    aifabric.telemetry.utm_info: "{{ _utm_api }}"
  register: _utm_health
  failed_when: false
  ignore_unreachable: true
