---
- name: Check the content, before anything is installed
  ansible.builtin.import_tasks: check.yml

- name: Set up monitoring from the controller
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
    - name: Find the DTS services
      aifabric.telemetry.dts_info:
        namespace: "{{ _monitoring_dts_namespace }}"
        name: "{{ _monitoring_dts_name | default(omit, true) }}"
        allow_missing: true
      register: _monitoring_dts

    - name: Check that DNS can hold the DPUs, before anything is installed
      aifabric.telemetry.monitoring_content:
        dts_services: "{{ _monitoring_dts.services }}"
        dts_discovery: srv
      check_mode: true
      changed_when: false
      diff: false
      when: _monitoring_dts_discovery == 'srv'

    - name: >-
        Install the monitoring stack unless the cluster has its own, and wait
        {{ 'up to %s s for each step of Helm and %s s for the stack' % (_monitoring_helm_timeout, _monitoring_wait_timeout) }}
      aifabric.telemetry.monitoring_stack:
        chart: "{{ _monitoring_chart | realpath if _monitoring_chart is file else _monitoring_chart }}"
        chart_repository: "{{ monitoring_chart_repository }}"
        chart_version: "{{ _monitoring_chart_version }}"
        chart_ca_cert: "{{ monitoring_chart_ca_cert | default(omit, true) }}"
        chart_plain_http: "{{ _monitoring_chart_plain_http }}"
        storage_class: "{{ monitoring_storage_class }}"
        storage_size: "{{ monitoring_storage_size }}"
        node_selector: "{{ monitoring_node_selector }}"
        tolerations: "{{ monitoring_tolerations }}"
        service_type: "{{ monitoring_service_type }}"
        node_exporter: "{{ _monitoring_node_exporter }}"
        kube_state_metrics: "{{ _monitoring_kube_state_metrics }}"
        retention: "{{ monitoring_retention }}"
        image_registry: "{{ _monitoring_image_registry | default(omit, true) }}"
        image_pull_secrets: "{{ monitoring_image_pull_secrets }}"
        grafana_password: "{{ monitoring_grafana_password | default(omit, true) }}"
        grafana_password_version: "{{ _monitoring_grafana_password_version | default(omit, true) }}"
        alert_receivers: "{{ monitoring_alert_receivers }}"
        shards: "{{ monitoring_shards }}"
        global_query_url: "{{ monitoring_global_query_url | default(omit, true) }}"
        remote_write: "{{ monitoring_remote_write }}"
        values: "{{ monitoring_values }}"
        wait_timeout: "{{ _monitoring_wait_timeout }}"
      register: _monitoring_stack

    - name: Add the scrape jobs, rules and dashboards, and wait for Prometheus to load them for up to {{ _monitoring_wait_timeout ~ ' s' }}
      aifabric.telemetry.monitoring_content:
        dts_services: "{{ _monitoring_dts.services }}"
        exporters: "{{ _monitoring_exporters }}"
        exporter_scrape_interval: "{{ _monitoring_exporter_scrape_interval }}"
        rules: "{{ _monitoring_bundle.rules }}"
        dashboards: "{{ _monitoring_bundle.dashboards }}"
        dashboard_folder: "{{ monitoring_dashboard_folder }}"
        dts_discovery: "{{ _monitoring_dts_discovery }}"
        dts_scrape_interval: "{{ _monitoring_dts_scrape_interval }}"
        dts_scrape_timeout: "{{ _monitoring_dts_scrape_timeout | int or omit }}"
        wait_timeout: "{{ _monitoring_wait_timeout }}"
      register: _monitoring_added
