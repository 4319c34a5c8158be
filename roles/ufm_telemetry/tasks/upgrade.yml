---
# One batch of a serial play, after `preflight` and `stage`.
- name: Plan the batch
  ansible.builtin.import_tasks: rollout.yml
  vars:
    _ufm_telemetry_upgrading: true

- name: Upgrade a batch that has work
  ansible.builtin.include_tasks: upgrade_batch.yml
  when: >-
    _ufm_telemetry_planners.values() | map('extract', hostvars, ['_ufm_telemetry_rollout', 'work']) | select | list is truthy
    or _ufm_telemetry_routes | rejectattr('ready') | list is truthy
