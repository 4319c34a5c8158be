---
- name: Look at the host
  ansible.builtin.import_tasks: verify_evidence.yml
  vars:
    _ufm_telemetry_verified: "{{ ufm_telemetry_instances }}"

- name: Report the health
  ansible.builtin.include_role:
    name: aifabric.telemetry.health
    rolespec_validate: false
  vars:
    health_wait: true
