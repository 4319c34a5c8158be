---
- name: Register TIs from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_content: "{{ _monitoring_content_defaults }}"
  block:
    - name: Update the TI targets of Prometheus
      aifabric.telemetry.monitoring_content:
        ti_hosts: "{{ monitoring_ti_hosts }}"
        ti_scrape_interval: "{{ monitoring_ti_scrape_interval }}"
        ti_scrape_timeout: "{{ monitoring_ti_scrape_timeout | int or omit }}"
        ti_metrics_path: "{{ monitoring_ti_metrics_path }}"
        wait_timeout: "{{ monitoring_wait_timeout }}"
