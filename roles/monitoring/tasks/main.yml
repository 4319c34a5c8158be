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
    aifabric.telemetry.monitoring_stack: "{{ _monitoring_stack_defaults | combine(_monitoring_settings) }}"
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
        chart_repository: >-
          {{ monitoring_chart_repository
             | aifabric.telemetry.answer('monitoring_chart_repository', 'text', 'https://prometheus-community.github.io/helm-charts') }}
        chart_version: "{{ monitoring_chart_version | aifabric.telemetry.answer('monitoring_chart_version', 'text', omit) }}"
        chart_ca_cert: "{{ monitoring_chart_ca_cert | aifabric.telemetry.answer('monitoring_chart_ca_cert', 'text', omit) }}"
        chart_plain_http: "{{ _monitoring_chart_plain_http }}"
        dpu_count: "{{ _monitoring_dts.dpus | length }}"
        ti_host_count: "{{ groups['ufm_telemetry'] | default([]) | length }}"
        wait_timeout: "{{ _monitoring_wait_timeout }}"
      register: _monitoring_stack

    - name: Read the thresholds and alert labels of earlier runs
      aifabric.telemetry.monitoring_content:
        state: query
      register: _monitoring_installed

    - name: Add the scrape jobs, rules and dashboards, and wait for Prometheus to load them for up to {{ _monitoring_wait_timeout ~ ' s' }}
      aifabric.telemetry.monitoring_content:
        dts_services: "{{ _monitoring_dts.services or omit }}"
        exporters: "{{ _monitoring_exporters }}"
        exporter_scrape_interval: "{{ monitoring_exporter_scrape_interval | aifabric.telemetry.answer('monitoring_exporter_scrape_interval', 'int', omit) }}"
        rules: "{{ _monitoring_bundle.rules }}"
        dashboards: "{{ _monitoring_bundle.dashboards }}"
        rule_settings: "{{ _monitoring_bundle.settings }}"
        keep_own: "{{ _monitoring_keep_own }}"
        dashboard_folder: "{{ monitoring_dashboard_folder | aifabric.telemetry.answer('monitoring_dashboard_folder', 'text', 'AI Fabric') }}"
        dts_discovery: "{{ monitoring_dts_discovery | aifabric.telemetry.answer('monitoring_dts_discovery', 'text', omit, choices=['endpointslice', 'srv']) }}"
        dts_scrape_interval: "{{ monitoring_dts_scrape_interval | aifabric.telemetry.answer('monitoring_dts_scrape_interval', 'int', omit) }}"
        dts_scrape_timeout: "{{ monitoring_dts_scrape_timeout | aifabric.telemetry.answer('monitoring_dts_scrape_timeout', 'int', omit) }}"
        wait_timeout: "{{ _monitoring_wait_timeout }}"
      register: _monitoring_added
