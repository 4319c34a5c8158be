---
# A paused TI may have no samples, and that is no fault. Where UTM cannot be read, none is excused.
- name: Read UTM
  ansible.builtin.import_tasks: tell_utm.yml
  vars:
    _ufm_telemetry_step: Read UTM's members

- name: Note the paused instances
  ansible.builtin.set_fact:
    _ufm_telemetry_paused: >-
      {{ _utm_result.previous | default([]) | selectattr('status', 'eq', 'paused') | map(attribute='url')
      | map('urlsplit', 'netloc') | intersect(_ufm_telemetry_peers | map(attribute='targets') | flatten) }}

- name: Name the paused instances
  ansible.builtin.debug:
    msg: "Paused in UTM, so not verified: {{ _ufm_telemetry_paused | sort | join(', ') }}."
  when: _ufm_telemetry_paused is truthy
