---
# UTM can only say that an instance is down. Its host may know why.
- name: Inspect
  ansible.builtin.import_tasks: inspect.yml
  vars:
    _ufm_telemetry_verified: "{{ ufm_telemetry_instances if ' as down' in _ufm_telemetry_complaint else [] }}"

- name: Note what the host says
  ansible.builtin.set_fact:
    _ufm_telemetry_cause: >-
      {{ _ufm_telemetry_health.msg | default('') or _ufm_telemetry_health.instances | default([])
      | selectattr('cause') | rejectattr('cause', 'eq', 'port_empty') | map(attribute='fault') | join(' ') }}
