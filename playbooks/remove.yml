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
    _known: [ufm_telemetry, utm, dts, monitoring]
    _asked: "{{ ['ufm_telemetry', 'utm'] if telemetry_remove | default(none) in [none, ''] else telemetry_remove }}"
    _parts: "{{ _asked | string | regex_findall(_telemetry_word) }}"
  tasks:
    - name: Refuse unknown parts
      ansible.builtin.fail:
        msg: >-
          telemetry_remove names {{ _parts | difference(_known) | join(', ') }}. Choose from {{ _known | join(', ') }}.
          {{- ' This playbook never changes Netris: use "state: absent" with netris_dpus.' if 'netris' in _parts | join else '' }}
      when: _parts | difference(_known) | length > 0
      run_once: true  # noqa: run-once[task]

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
