---
- name: Look at each instance's HCA, container and port
  aifabric.telemetry._health:
    step: look_at_tis
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  tags: verify

- name: Report the health
  ansible.builtin.import_role:
    name: aifabric.telemetry.health
    rolespec_validate: false
  vars:
    health_wait: true
