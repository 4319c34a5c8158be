---
- name: Expose DTS and install monitoring
  ansible.builtin.import_playbook: aifabric.telemetry.dpu_monitoring

- name: Add the synthetic TI, which runs on no host
  hosts: monitoring_clusters
  gather_facts: false
  tasks:
    - name: Register it with Prometheus
      ansible.builtin.include_role:
        name: aifabric.telemetry.monitoring
        tasks_from: register
