---
- name: Read UTM
  ansible.builtin.import_tasks: tell_utm.yml
  vars:
    _ufm_telemetry_step: Read UTM's members

- name: Decide each instance's state in UTM
  ansible.builtin.set_fact:
    _ufm_telemetry_rollout: >-
      {{ _ufm_telemetry_peers
      | aifabric.telemetry.ti_rollout(_utm_result.previous | default(none), pause=_ufm_telemetry_upgrading is defined,
      others=_ufm_telemetry_others if _ufm_telemetry_upgrading is defined and _ufm_telemetry_lacks_hosts else []) }}
    _ufm_telemetry_utm_failure: >-
      {{ {'msg': _utm_result.msg, 'settled': []}
      if _ufm_telemetry_upgrading is defined and _utm_result.utm_answered is defined else _ufm_telemetry_utm_failure }}
  vars:
    # Spares each batch the reading of all hosts.
    _ufm_telemetry_lacks_hosts: "{{ _utm_result.previous | default([]) | length < ansible_play_hosts | length }}"
    _ufm_telemetry_others: >-
      {{ ansible_play_hosts | reject('in', ansible_play_batch) | map('extract', hostvars, ['_ufm_telemetry_found', 'route'])
      | select('defined') | selectattr('utm_url', 'eq', _ufm_telemetry_route.utm_url) | list }}
