---
- name: Remove monitoring from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_stack: "{{ _monitoring_stack_defaults }}"
    aifabric.telemetry.monitoring_content: "{{ _monitoring_content_defaults }}"
  block:
    - name: Remove the scrape jobs, rules and dashboards
      aifabric.telemetry.monitoring_content:
        state: absent
      register: _monitoring_content_removed

    - name: Remove the monitoring stack, and wait for Helm for up to {{ _monitoring_helm_timeout ~ ' s' }}
      aifabric.telemetry.monitoring_stack:
        state: absent
        purge_data: "{{ _monitoring_purge_data }}"
      register: _monitoring_stack_removed
