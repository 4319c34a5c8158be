---
# Rules, dashboards and scrape jobs for a Prometheus and Grafana outside Kubernetes: -e monitoring_export_dir=DIR.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_groups: [ufm_telemetry]
    _telemetry_hosts_optional: true

- name: Export the monitoring content
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  vars_files:
    - vars/hosts.yml
  tasks:
    - name: Work out how Prometheus reaches the instances
      aifabric.telemetry.ufm_telemetry_route:
        instances: "{{ ufm_telemetry_instances | default([]) }}"
      register: _telemetry_found
      when: _telemetry_runs_tis

    - name: Write the files
      ansible.builtin.import_role:
        name: aifabric.telemetry.monitoring
        tasks_from: export
      vars:
        monitoring_ti_hosts: >-
          {{ ansible_play_batch | map('extract', hostvars, ['_telemetry_found', 'route', 'scrape']) | select('defined') | list
          + dict(_telemetry_retired | product([[]])) | dict2items('host', 'instances') }}
      run_once: true  # noqa: run-once[task]

    - name: Close
      ansible.builtin.import_tasks: tasks/summary.yml
