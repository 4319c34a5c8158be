---
# Whatever goes wrong, the wave is resumed before the run stops.
- name: One wave
  vars:
    _ufm_telemetry_steps: >-
      {{ _ufm_telemetry_plan.work.values() | map(attribute='steps') | flatten | selectattr('wave', 'eq', _ufm_telemetry_wave) | list }}
    _ufm_telemetry_waiting: >-
      {{ _ufm_telemetry_work.steps | default([]) | rejectattr('wave', 'eq', _ufm_telemetry_wave) | map(attribute='port') | list }}
    _ufm_telemetry_by_port: "{{ ufm_telemetry_instances | map(attribute='port') | map('int') | zip(ufm_telemetry_instances) | list }}"
    _ufm_telemetry_now: "{{ _ufm_telemetry_by_port | rejectattr('0', 'in', _ufm_telemetry_waiting) | map('last') | list }}"
    _ufm_telemetry_refusals: >-
      {{ _ufm_telemetry_leaders.utm_url.values() | map('extract', hostvars, '_ufm_telemetry_utm_failure') | select | map(attribute='msg') | list }}
  block:
    - name: Pause the instances
      ansible.builtin.include_tasks: tell_utm.yml
      vars:
        _ufm_telemetry_step: Pause in UTM
        _ufm_telemetry_members: "{{ _ufm_telemetry_steps | selectattr('pause') | map(attribute='member') | map('combine', {'state': 'paused'}) | list }}"
        _ufm_telemetry_members_options:
          keep_coverage: "{{ not _ufm_telemetry_allow_coverage_loss }}"
      when: _ufm_telemetry_leads

    - name: Replace
      ansible.builtin.import_tasks: call.yml
      vars:
        _ufm_telemetry_step: Replace the instances, and wait for samples for up to {{ _ufm_telemetry_wait_timeout }} s
        _ufm_telemetry_call:
          instances: "{{ _ufm_telemetry_now }}"
        _ufm_telemetry_judged: true
      ignore_unreachable: true
      when: _ufm_telemetry_refusals == [] and _ufm_telemetry_now != [] and not _ufm_telemetry_route.ready

    - name: Note how this host fared
      ansible.builtin.set_fact:
        _ufm_telemetry_fault: >-
          {{ '' if _ufm_telemetry_result is skipped or _ufm_telemetry_result.ready | default(false)
          else inventory_hostname ~ ': ' ~ _ufm_telemetry_result.msg }}
        _ufm_telemetry_replaced: >-
          {{ _ufm_telemetry_result.instances | default([]) | selectattr('action', 'eq', 'recreate') | map(attribute='port') | list }}

    - name: Judge the wave
      ansible.builtin.set_fact:
        _ufm_telemetry_trouble: >-
          {{ _ufm_telemetry_refusals + ansible_play_batch | map('extract', hostvars, '_ufm_telemetry_fault') | select | list }}
        _ufm_telemetry_utm_failure: {}
      run_once: true  # noqa: run-once[task]

    - name: Go back
      ansible.builtin.import_tasks: call.yml
      vars:
        _ufm_telemetry_step: Take the wave back to its previous version, and wait for samples for up to {{ _ufm_telemetry_wait_timeout }} s
        _ufm_telemetry_call:
          state: rolled_back
          instances: "{{ _ufm_telemetry_by_port | selectattr('0', 'in', _ufm_telemetry_replaced) | map('last') | list }}"
        _ufm_telemetry_judged: true
      ignore_unreachable: true
      when: _ufm_telemetry_trouble != [] and _ufm_telemetry_replaced != []

    - name: Resume the instances
      ansible.builtin.include_tasks: tell_utm.yml
      vars:
        _ufm_telemetry_step: Resume in UTM
        _ufm_telemetry_members: "{{ _ufm_telemetry_steps | selectattr('resume') | map(attribute='member') | list }}"
      when: _ufm_telemetry_leads

    - name: Stop
      ansible.builtin.include_tasks: upgrade_stop.yml
      when: (_ufm_telemetry_trouble or _ufm_telemetry_refusals) is truthy
