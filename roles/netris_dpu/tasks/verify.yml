---
- name: Ask Netris
  ansible.builtin.import_tasks: verify_evidence.yml

- name: Report the health
  ansible.builtin.include_role:
    name: aifabric.telemetry.health
    rolespec_validate: false
