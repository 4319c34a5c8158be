---
- name: Remove
  vars:
    _ufm_telemetry_call:
      state: absent
      purge_data: "{{ _ufm_telemetry_purge_data }}"
  block:
    - name: Plan
      ansible.builtin.import_tasks: call.yml
      vars:
        _ufm_telemetry_step: Find the instances to remove
        _ufm_telemetry_reading: true

    - name: Work out how UTM and Prometheus know the instances
      aifabric.telemetry.ufm_telemetry_route:
        instances: "{{ _ufm_telemetry_result.instances + ufm_telemetry_instances | default([]) }}"
      register: _ufm_telemetry_found

    # First, so that UTM hands their ports to other instances, and an interrupted run still finds them.
    - name: Deregister the instances
      ansible.builtin.import_tasks: register.yml
      vars:
        _ufm_telemetry_members: "{{ _ufm_telemetry_peers | map(attribute='members') | flatten | map('combine', {'state': 'absent'}) | list }}"
        _ufm_telemetry_ti_hosts: "{{ _ufm_telemetry_scrapes | map('combine', {'instances': []}) | list }}"

    - name: Require that UTM has let them go
      ansible.builtin.import_tasks: require_utm.yml

    - name: Clear
      ansible.builtin.import_tasks: clear.yml
      when: _ufm_telemetry_result.intents | default({}) is truthy

    - name: Apply
      ansible.builtin.include_tasks: call.yml
      vars:
        _ufm_telemetry_step: Remove the instances
      when:
        - not ansible_check_mode and not _ufm_telemetry_result.ready
        # A leader that failed has left its hosts in Prometheus.
        - _ufm_telemetry_leaders.stack is subset(ansible_play_batch)
