---
- name: Remove UTM
  aifabric.telemetry._utm:
    step: remove
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  tags: utm
