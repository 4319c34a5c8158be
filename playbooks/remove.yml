---
# Removes the parts in telemetry_remove from this run's hosts. Data stays unless telemetry_purge_data is true.
# Netris is never changed: its DPUs and V-Nets carry the tenants' traffic.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry, utm_hosts, dpf_clusters, monitoring_clusters]

- name: Remove fabric telemetry
  hosts: ~^(ufm_telemetry|utm_hosts|dpf_clusters|monitoring_clusters)$
  gather_facts: false
  vars_files:
    - vars/hosts.yml
  vars:
    _asked: "{{ telemetry_remove | default(none) | aifabric.telemetry.answer('telemetry_remove', 'raw') }}"
    _parts: >-
      {{ _asked
      | aifabric.telemetry.answer('telemetry_remove', 'list', ['ufm_telemetry', 'utm'], choices=['ufm_telemetry', 'utm', 'dts', 'monitoring']) }}
    _purges: "{{ telemetry_purge_data | default(none) | aifabric.telemetry.answer('telemetry_purge_data', 'bool', false) }}"
  tasks:
    - name: Refuse to remove from Netris
      ansible.builtin.fail:
        msg: >-
          telemetry_remove names Netris, which this playbook never changes. Use "state: absent" with netris_dpus.
      when: "'netris' in _asked | string | lower"
      run_once: true  # noqa: run-once[task]

    - name: Check the answers, and say what goes
      ansible.builtin.debug:
        msg: >-
          Parts to remove: {{ _parts | join(', ') or 'none' }}. Their data {{ 'is to be deleted too' if _purges else 'stays' }}.{{
          ' UTM goes only if it has no members left.' if _asked == '' else '' }}
      run_once: true  # noqa: run-once[task]

    - name: Close the run if no host can be reached
      ansible.builtin.import_tasks: tasks/reach.yml
      when: "'ufm_telemetry' in _parts or 'utm' in _parts"

    - name: Remove
      block:
        - name: Check UTM
          ansible.builtin.include_role:
            name: aifabric.telemetry.utm
            tasks_from: remove_check
          when: "'utm_hosts' in group_names and 'utm' in _parts and 'ufm_telemetry' in _parts"

        - name: Remove the telemetry instances
          ansible.builtin.include_role:
            name: aifabric.telemetry.ufm_telemetry
            tasks_from: remove
          when: _telemetry_runs_tis and 'ufm_telemetry' in _parts

        - name: Retire hosts
          ansible.builtin.import_tasks: tasks/retire.yml
          when: "'ufm_telemetry' in _parts"

        - name: Remove UTM
          ansible.builtin.include_role:
            name: aifabric.telemetry.utm
            tasks_from: remove
          vars:
            utm_keep_with_members: "{{ _asked == '' }}"
          when: "'utm_hosts' in group_names and 'utm' in _parts"

        - name: Stop exposing DTS
          ansible.builtin.include_role:
            name: aifabric.telemetry.dts
            tasks_from: remove
          when: "'dpf_clusters' in group_names and 'dts' in _parts"

        - name: Remove the monitoring stack
          ansible.builtin.include_role:
            name: aifabric.telemetry.monitoring
            tasks_from: remove
          when: "'monitoring_clusters' in group_names and 'monitoring' in _parts"
      always:
        - name: Close
          ansible.builtin.import_tasks: tasks/summary.yml
