---
# Reaching the cluster. Empty credentials are filled in as vars/main.yml describes.
monitoring_cluster: "{{ groups['monitoring_clusters'] | default([]) | first | default('') }}"
monitoring_kubeconfig: ""
monitoring_context: ""
monitoring_auth: {}
monitoring_namespace: "{{ hostvars[_monitoring_source].monitoring_namespace | default('kube-prometheus-stack') }}"
monitoring_release: "{{ hostvars[_monitoring_source].monitoring_release | default('kube-prometheus-stack') }}"
monitoring_mode: "{{ hostvars[_monitoring_source].monitoring_mode | default('auto') }}"
monitoring_prometheus: "{{ hostvars[_monitoring_source].monitoring_prometheus | default('') }}"
monitoring_content_namespace: "{{ hostvars[_monitoring_source].monitoring_content_namespace | default('') }}"
monitoring_request_timeout: "{{ hostvars[_monitoring_source].monitoring_request_timeout | default(30) }}"
monitoring_wait_timeout: "{{ hostvars[_monitoring_source].monitoring_wait_timeout | default(600) }}"

# The release.
monitoring_chart: kube-prometheus-stack
monitoring_chart_repository: https://prometheus-community.github.io/helm-charts
monitoring_chart_ca_cert: ""
monitoring_chart_plain_http: false
monitoring_helm_binary: helm
monitoring_adopt: false
monitoring_recover: false
monitoring_helm_timeout: "{{ monitoring_wait_timeout }}"

# Its settings. One that is unset keeps what the release has; the argument specification says what a new one gets.
monitoring_chart_version: null
monitoring_storage_class: null
monitoring_storage_size: null
monitoring_expected_series: null
monitoring_node_selector: null
monitoring_tolerations: null
monitoring_service_type: null
monitoring_prometheus_external_url: null
monitoring_alertmanager_external_url: null
monitoring_node_exporter: null
monitoring_kube_state_metrics: null
monitoring_retention: null
monitoring_image_registry: null
monitoring_image_pull_secrets: null
monitoring_grafana_password: null
monitoring_grafana_password_version: null
monitoring_alert_receivers: null
monitoring_shards: null
monitoring_global_query_url: "{{ hostvars[_monitoring_source].monitoring_global_query_url | default(none) }}"
monitoring_remote_write: null
monitoring_values: null

# Rules and dashboards.
monitoring_content: "{{ hostvars[_monitoring_source].monitoring_content | default(none) }}"
monitoring_thresholds: "{{ hostvars[_monitoring_source].monitoring_thresholds | default(none) }}"
monitoring_alert_labels: "{{ hostvars[_monitoring_source].monitoring_alert_labels | default(none) }}"
monitoring_rules: "{{ hostvars[_monitoring_source].monitoring_rules | default(none) }}"
monitoring_dashboards: "{{ hostvars[_monitoring_source].monitoring_dashboards | default(none) }}"
monitoring_dashboard_folder: AI Fabric

# Scrape jobs.
monitoring_exporters: [dcgm, spiderpool, node_exporter]
monitoring_exporter_scrape_interval: null
monitoring_dts_namespace: "{{ dts_namespace | default('dpf-operator-system') }}"
monitoring_dts_name: "{{ dts_name | default('', true) }}"
monitoring_dts_discovery: null
monitoring_dts_scrape_interval: null
monitoring_dts_scrape_timeout: null
monitoring_ti_hosts: []
monitoring_ti_scrape_interval: "{{ hostvars[_monitoring_source].monitoring_ti_scrape_interval | default(none) }}"
monitoring_ti_scrape_timeout: "{{ hostvars[_monitoring_source].monitoring_ti_scrape_timeout | default(none) }}"
monitoring_ti_metrics_path: "{{ hostvars[_monitoring_source].monitoring_ti_metrics_path | default(none) }}"

# Traffic by tenant. monitoring_tenant_vfs has no default, since an empty list removes the mapping.
monitoring_tenant_source: "{{ inventory_hostname }}"

# Export.
monitoring_export_dir: "{{ hostvars[_monitoring_source].monitoring_export_dir | default('') }}"
monitoring_export_targets: "{{ hostvars[_monitoring_source].monitoring_export_targets | default(none) }}"
monitoring_export_prometheus_version: "{{ hostvars[_monitoring_source].monitoring_export_prometheus_version | default(none) }}"

# Verification.
monitoring_expected_tis: []
monitoring_expected_dpus: []
monitoring_max_age: "{{ hostvars[_monitoring_source].monitoring_max_age | default(300) }}"
monitoring_verify_timeout: "{{ hostvars[_monitoring_source].monitoring_verify_timeout | default(300) }}"
monitoring_prometheus_url: "{{ hostvars[_monitoring_source].monitoring_prometheus_url | default('') }}"
monitoring_prometheus_token: ""
monitoring_prometheus_ca_cert: "{{ hostvars[_monitoring_source].monitoring_prometheus_ca_cert | default('') }}"
