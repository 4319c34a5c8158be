---
- name: Judge a call to UTM that failed
  ansible.builtin.include_tasks: unsettled.yml
  when: _ufm_telemetry_failure is truthy

- name: Clear
  ansible.builtin.import_tasks: clear.yml
  when: (_ufm_telemetry_work.intents | default({}) or _ufm_telemetry_route.intents) is truthy

# Last, when the listed instances work and UTM has handed them the others' ports.
- name: Prune
  ansible.builtin.include_tasks: call.yml
  vars:
    _ufm_telemetry_step: Remove the instances that are not listed
    _ufm_telemetry_call:
      instances: "{{ ufm_telemetry_instances }}"
      prune: true
  when: "'remove' in _ufm_telemetry_route.actions | map(attribute='action')"
