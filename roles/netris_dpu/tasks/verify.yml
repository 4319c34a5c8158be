---
- name: Read the DPUs' health in Netris
  aifabric.telemetry._health:
    step: look_at_netris
  tags: verify

- name: Report the health
  ansible.builtin.import_role:
    name: aifabric.telemetry.health
    rolespec_validate: false
