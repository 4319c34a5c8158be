---
- name: Remove
  vars:
    _ufm_telemetry_has_list: "{{ ufm_telemetry_instances | default(none) not in [none, ''] }}"
    _ufm_telemetry_call: >-
      {{ {'state': 'absent', 'prune': _ufm_telemetry_prune, 'purge_data': _ufm_telemetry_purge_data}
      | combine({'instances': ufm_telemetry_instances} if _ufm_telemetry_has_list else {}) }}
  block:
    - name: Refuse to purge what no list names
      ansible.builtin.fail:
        msg: ufm_telemetry_instances is not set. List the TIs to purge, or set ufm_telemetry_prune to purge all of this host's.
      when: _ufm_telemetry_purge_data and not (_ufm_telemetry_has_list or _ufm_telemetry_prune)

    - name: Plan
      ansible.builtin.import_tasks: call.yml
      vars:
        _ufm_telemetry_step: Find the instances to remove
        _ufm_telemetry_reading: true

    - name: Work out how UTM and Prometheus know the instances
      aifabric.telemetry.ufm_telemetry_route:
        removal: "{{ _ufm_telemetry_result }}"
      register: _ufm_telemetry_found

    # First, so that UTM hands their ports to other instances, and an interrupted run still finds them.
    - name: Deregister the instances
      ansible.builtin.import_tasks: register.yml
      vars:
        _ufm_telemetry_members: "{{ _ufm_telemetry_peers | map(attribute='members') | flatten }}"
        _ufm_telemetry_ti_hosts: "{{ _ufm_telemetry_scrapes }}"

    - name: Require that UTM has let them go
      ansible.builtin.import_tasks: require_utm.yml

    - name: Clear
      ansible.builtin.import_tasks: clear.yml
      vars:
        _ufm_telemetry_still_owed: "{{ _ufm_telemetry_route.intents }}"
      when: _ufm_telemetry_result.intents != _ufm_telemetry_route.intents

    - name: Apply
      ansible.builtin.include_tasks: call.yml
      vars:
        _ufm_telemetry_step: Remove the instances
      when:
        - not ansible_check_mode and not _ufm_telemetry_result.ready
        # A leader that failed has left its hosts in Prometheus.
        - _ufm_telemetry_leaders.stack is subset(ansible_play_batch)
