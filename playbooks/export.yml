---
# Rules, dashboards and scrape jobs for a Prometheus and Grafana outside Kubernetes: -e monitoring_export_dir=DIR.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_playbook: export

# The first host does it for all. Ansible would spend time on each of the others even for a task that runs once.
- name: Export the monitoring content
  hosts: all:localhost
  serial: [1, "100%"]
  gather_facts: false
  vars:
    _telemetry_playbook: export
  tasks:
    - name: Write the files
      ansible.builtin.import_role:
        name: aifabric.telemetry.monitoring
        tasks_from: export
        rolespec_validate: false

    - name: What changed, and where to look
      aifabric.telemetry._playbook:
        step: close
      run_once: true  # noqa: run-once[task]
      tags: always

    - name: Leave the other hosts alone
      ansible.builtin.meta: end_play
      tags: always
