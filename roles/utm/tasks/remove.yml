---
- name: Remove the UTM container
  aifabric.telemetry.utm_server:
    keep_with_members: "{{ _utm_keep_with_members }}"
    leaving_members: >-
      {{ ansible_play_hosts_all | map('extract', hostvars) | map(attribute='_utm_members_seen.removed', default=[]) | flatten
      if ansible_check_mode else [] }}
  module_defaults:
    aifabric.telemetry.utm_server: "{{ _utm_removal }}"
  delegate_to: "{{ _utm_machine }}"
  when: _utm_mode == 'standalone'
  register: _utm_removed
