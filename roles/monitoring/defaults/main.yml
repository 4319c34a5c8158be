---
# meta/argument_specs.yml describes each, and lists those that have no default.
monitoring_namespace: kube-prometheus-stack
monitoring_release: kube-prometheus-stack
monitoring_mode: auto
monitoring_request_timeout: 30
monitoring_wait_timeout: 600
monitoring_chart: kube-prometheus-stack
monitoring_chart_repository: https://prometheus-community.github.io/helm-charts
monitoring_chart_plain_http: false
monitoring_helm_binary: helm
monitoring_adopt: false
monitoring_recover: false
monitoring_exporters: [dcgm, spiderpool, node_exporter]
monitoring_dashboard_folder: AI Fabric
monitoring_ti_hosts: []
monitoring_expected_tis: []
monitoring_expected_dpus: []
monitoring_max_age: 300
monitoring_verify_timeout: 300
