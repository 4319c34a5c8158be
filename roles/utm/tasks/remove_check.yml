---
# Before any TI goes, so that a wrong data root changes nothing.
- name: Check that UTM could be removed
  aifabric.telemetry.utm_server:
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_removal }}"
  delegate_to: "{{ _utm_machine }}"
  check_mode: true
  diff: false
  changed_when: false
  when: _utm_mode == 'standalone'
