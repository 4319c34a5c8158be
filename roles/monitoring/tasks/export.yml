---
# What is unset is left out, and stays as the folder has it.
- name: Write the rules, dashboards and scrape jobs
  aifabric.telemetry.monitoring_export:
    dest: "{{ _monitoring_export_dir }}"
    content: "{{ monitoring_content | aifabric.telemetry.answer('monitoring_content', 'list', omit) }}"
    thresholds: "{{ monitoring_thresholds | aifabric.telemetry.answer('monitoring_thresholds', 'mapping', omit) }}"
    alert_labels: "{{ monitoring_alert_labels | aifabric.telemetry.answer('monitoring_alert_labels', 'mapping', omit) }}"
    rules: "{{ monitoring_rules | aifabric.telemetry.answer('monitoring_rules', 'mapping', omit) }}"
    dashboards: "{{ monitoring_dashboards | aifabric.telemetry.answer('monitoring_dashboards', 'mapping', omit) }}"
    targets: "{{ monitoring_export_targets | aifabric.telemetry.answer('monitoring_export_targets', 'mapping', omit) }}"
    prometheus_version: >-
      {{ monitoring_export_prometheus_version | aifabric.telemetry.answer('monitoring_export_prometheus_version', 'int', omit, choices=[2, 3]) }}
    ti_hosts: "{{ _monitoring_ti_hosts }}"
    ti_scrape_interval: "{{ monitoring_ti_scrape_interval | aifabric.telemetry.answer('monitoring_ti_scrape_interval', 'int', omit) }}"
    ti_scrape_timeout: "{{ monitoring_ti_scrape_timeout | aifabric.telemetry.answer('monitoring_ti_scrape_timeout', 'int', omit) }}"
    ti_metrics_path: "{{ monitoring_ti_metrics_path | aifabric.telemetry.answer('monitoring_ti_metrics_path', 'text', omit) }}"
  register: _monitoring_exported

- name: Say where the files are
  ansible.builtin.debug:
    msg: >-
      Files of this export in {{ _monitoring_exported.dest }}: {{ _monitoring_exported.files | length }}.
      They are for Prometheus {{ _monitoring_exported.prometheus_version }}.
