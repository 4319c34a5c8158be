---
- name: Update UTM's members
  aifabric.telemetry._utm:
    step: update_members
  delegate_to: "{{ lookup('aifabric.telemetry._setting', 'utm_api_host') or omit }}"
  tags: utm
