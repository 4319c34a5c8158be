---
- name: Set up monitoring from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
  block:
    - name: Find the DTS services
      aifabric.telemetry.dts_info:
        namespace: "{{ monitoring_dts_namespace }}"
        name: "{{ monitoring_dts_name | default(omit, true) }}"
        allow_missing: true
      register: _monitoring_dts

    - name: Install the monitoring stack
      aifabric.telemetry.monitoring_stack:
        namespace: "{{ monitoring_namespace }}"
        release: "{{ monitoring_release }}"
        chart: "{{ monitoring_chart }}"
        chart_repository: "{{ monitoring_chart_repository }}"
        chart_version: "{{ monitoring_chart_version }}"
        chart_ca_cert: "{{ monitoring_chart_ca_cert | default(omit, true) }}"
        chart_plain_http: "{{ monitoring_chart_plain_http }}"
        adopt: "{{ monitoring_adopt }}"
        storage_class: "{{ monitoring_storage_class }}"
        storage_size: "{{ monitoring_storage_size }}"
        node_selector: "{{ monitoring_node_selector }}"
        tolerations: "{{ monitoring_tolerations }}"
        service_type: "{{ monitoring_service_type }}"
        node_exporter: "{{ monitoring_node_exporter }}"
        kube_state_metrics: "{{ monitoring_kube_state_metrics }}"
        values: "{{ monitoring_values }}"
        helm_binary: "{{ monitoring_helm_binary }}"
        wait_timeout: "{{ monitoring_wait_timeout }}"
        helm_timeout: "{{ monitoring_wait_timeout }}"

    - name: Scrape the DPUs
      aifabric.telemetry.monitoring_content:
        namespace: "{{ monitoring_namespace }}"
        release: "{{ monitoring_release }}"
        dts_services: "{{ _monitoring_dts.services }}"
        dts_discovery: "{{ monitoring_dts_discovery }}"
        dts_scrape_interval: "{{ monitoring_dts_scrape_interval }}"
        dts_scrape_timeout: "{{ monitoring_dts_scrape_timeout | int or omit }}"
        wait_timeout: "{{ monitoring_wait_timeout }}"
