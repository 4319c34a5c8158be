---
- name: Remove monitoring from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
  block:
    - name: Remove the scrape jobs
      aifabric.telemetry.monitoring_content:
        namespace: "{{ monitoring_namespace }}"
        release: "{{ monitoring_release }}"
        state: absent

    - name: Remove the monitoring stack
      aifabric.telemetry.monitoring_stack:
        namespace: "{{ monitoring_namespace }}"
        release: "{{ monitoring_release }}"
        state: absent
        purge_data: "{{ telemetry_purge_data | default(false) | bool }}"
        adopt: "{{ monitoring_adopt }}"
        helm_binary: "{{ monitoring_helm_binary }}"
        helm_timeout: "{{ monitoring_wait_timeout }}"
