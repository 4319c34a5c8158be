---
- name: Write the rules, dashboards and scrape jobs
  aifabric.telemetry.monitoring_export:
    dest: "{{ _monitoring_export_dir }}"
    content: "{{ _monitoring_content }}"
    thresholds: "{{ monitoring_thresholds or {} }}"
    alert_labels: "{{ monitoring_alert_labels or {} }}"
    rules: "{{ monitoring_rules or {} }}"
    dashboards: "{{ monitoring_dashboards or {} }}"
    targets: "{{ monitoring_export_targets or {} }}"
    prometheus_version: "{{ _monitoring_export_prometheus_version | default(omit, true) }}"
    ti_hosts: "{{ monitoring_ti_hosts }}"
    ti_scrape_interval: "{{ _monitoring_ti_scrape_interval }}"
    ti_scrape_timeout: "{{ _monitoring_ti_scrape_timeout | int or omit }}"
    ti_metrics_path: "{{ monitoring_ti_metrics_path }}"
  register: _monitoring_exported

- name: Say where the files are
  ansible.builtin.debug:
    msg: "Files of this export in {{ _monitoring_exported.dest }}: {{ _monitoring_exported.files | length }}."
