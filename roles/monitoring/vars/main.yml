---
# Surveys and -e give text, blanks and nulls, and outrank every other source. Tasks read these names instead.
_monitoring_mode: "{{ monitoring_mode | aifabric.telemetry.answer('monitoring_mode', 'text', 'auto', choices=['auto', 'install', 'attach']) }}"
_monitoring_request_timeout: "{{ monitoring_request_timeout | aifabric.telemetry.answer('monitoring_request_timeout', 'number', 30) }}"
_monitoring_wait_timeout: "{{ monitoring_wait_timeout | aifabric.telemetry.answer('monitoring_wait_timeout', 'number', 600) }}"
_monitoring_helm_timeout: "{{ monitoring_helm_timeout | aifabric.telemetry.answer('monitoring_helm_timeout', 'number', _monitoring_wait_timeout) }}"
_monitoring_chart: "{{ monitoring_chart | aifabric.telemetry.answer('monitoring_chart', 'text', 'kube-prometheus-stack') }}"
_monitoring_chart_version: "{{ monitoring_chart_version | aifabric.telemetry.answer('monitoring_chart_version', 'text', '70.4.1') }}"
_monitoring_chart_plain_http: "{{ monitoring_chart_plain_http | aifabric.telemetry.answer('monitoring_chart_plain_http', 'bool', false) }}"
_monitoring_adopt: "{{ monitoring_adopt | aifabric.telemetry.answer('monitoring_adopt', 'bool', false) }}"
_monitoring_recover: "{{ monitoring_recover | aifabric.telemetry.answer('monitoring_recover', 'bool', false) }}"
_monitoring_node_exporter: "{{ monitoring_node_exporter | aifabric.telemetry.answer('monitoring_node_exporter', 'bool', false) }}"
_monitoring_kube_state_metrics: "{{ monitoring_kube_state_metrics | aifabric.telemetry.answer('monitoring_kube_state_metrics', 'bool', false) }}"
_monitoring_image_registry: "{{ monitoring_image_registry | aifabric.telemetry.answer('monitoring_image_registry') }}"
_monitoring_grafana_password_version: "{{ monitoring_grafana_password_version | aifabric.telemetry.answer('monitoring_grafana_password_version') }}"
_monitoring_content: "{{ monitoring_content | aifabric.telemetry.answer('monitoring_content', 'list', ['rules', 'alerts', 'dashboards']) }}"
_monitoring_exporter_scrape_interval: >-
  {{ monitoring_exporter_scrape_interval | aifabric.telemetry.answer('monitoring_exporter_scrape_interval', 'int', 30) }}
_monitoring_dts_discovery: >-
  {{ monitoring_dts_discovery | aifabric.telemetry.answer('monitoring_dts_discovery', 'text', 'endpointslice', choices=['endpointslice', 'srv']) }}
_monitoring_dts_scrape_interval: "{{ monitoring_dts_scrape_interval | aifabric.telemetry.answer('monitoring_dts_scrape_interval', 'int', 30) }}"
_monitoring_dts_scrape_timeout: "{{ monitoring_dts_scrape_timeout | aifabric.telemetry.answer('monitoring_dts_scrape_timeout', 'int', 0) }}"
_monitoring_ti_scrape_interval: "{{ monitoring_ti_scrape_interval | aifabric.telemetry.answer('monitoring_ti_scrape_interval', 'int', 30) }}"
_monitoring_ti_scrape_timeout: "{{ monitoring_ti_scrape_timeout | aifabric.telemetry.answer('monitoring_ti_scrape_timeout', 'int', 0) }}"
_monitoring_export_dir: "{{ monitoring_export_dir | aifabric.telemetry.answer('monitoring_export_dir') }}"
_monitoring_export_prometheus_version: >-
  {{ monitoring_export_prometheus_version | aifabric.telemetry.answer('monitoring_export_prometheus_version', 'int', choices=[2, 3]) }}
_monitoring_max_age: "{{ monitoring_max_age | aifabric.telemetry.answer('monitoring_max_age', 'int', 300) }}"
_monitoring_verify_timeout: "{{ monitoring_verify_timeout | aifabric.telemetry.answer('monitoring_verify_timeout', 'number', 300) }}"
_monitoring_purge_data: "{{ telemetry_purge_data | default(none) | aifabric.telemetry.answer('telemetry_purge_data', 'bool', false) }}"
_monitoring_dts_namespace: "{{ monitoring_dts_namespace | aifabric.telemetry.answer('monitoring_dts_namespace', 'text', 'dpf-operator-system') }}"
_monitoring_dts_name: "{{ monitoring_dts_name | aifabric.telemetry.answer('monitoring_dts_name') }}"

# The host whose inventory variables describe the stack.
_monitoring_source: >-
  {{ monitoring_cluster
     if 'monitoring_clusters' not in group_names and monitoring_cluster in hostvars
     else inventory_hostname }}

# Credentials are resolved here and not in the defaults, which a failed argument check would print.
# A telemetry_* variable that the inventory gives to this host alone describes another cluster, such as DPF's.
# One that the play sets describes them all.
_monitoring_kubeconfig: >-
  {{ monitoring_kubeconfig
     or hostvars[_monitoring_source].monitoring_kubeconfig | default('', true)
     or (hostvars[_monitoring_source].telemetry_kubeconfig
         if _monitoring_source != inventory_hostname and 'telemetry_kubeconfig' in _monitoring_in_inventory
         else telemetry_kubeconfig) | default('', true) }}
_monitoring_context: >-
  {{ monitoring_context
     or hostvars[_monitoring_source].monitoring_context | default('', true)
     or (hostvars[_monitoring_source].telemetry_kube_context
         if _monitoring_source != inventory_hostname and 'telemetry_kube_context' in _monitoring_in_inventory
         else telemetry_kube_context) | default('', true) }}
_monitoring_auth: >-
  {{ monitoring_auth
     or hostvars[_monitoring_source].monitoring_auth | default({}, true)
     or (hostvars[_monitoring_source].telemetry_kube_auth
         if _monitoring_source != inventory_hostname and 'telemetry_kube_auth' in _monitoring_in_inventory
         else telemetry_kube_auth) | default({}, true) }}
_monitoring_in_inventory: "{{ hostvars[_monitoring_source] | list + hostvars[inventory_hostname] | list }}"
_monitoring_token: >-
  {{ monitoring_prometheus_token or hostvars[_monitoring_source].monitoring_prometheus_token | default('', true) }}

# Modules run in the playbook's folder, which is not where a relative path was typed.
_monitoring_kubeconfig_found: >-
  {{ _monitoring_kubeconfig | realpath if _monitoring_kubeconfig is string and _monitoring_kubeconfig is file
     else _monitoring_kubeconfig }}

# What is unset stays out, so that K8S_AUTH_* and KUBECONFIG apply.
_monitoring_login: >-
  {{ {'timeout': _monitoring_request_timeout}
     | combine(_monitoring_auth,
               {'kubeconfig': _monitoring_kubeconfig_found} if _monitoring_kubeconfig else {},
               {'context': _monitoring_context} if _monitoring_context else {}) }}

_monitoring_place:
  namespace: "{{ monitoring_namespace }}"
  release: "{{ monitoring_release }}"
  mode: "{{ _monitoring_mode }}"
  prometheus: "{{ monitoring_prometheus or '' }}"
_monitoring_endpoint:
  url: "{{ monitoring_prometheus_url or monitoring_global_query_url or '' }}"
  url_token: "{{ _monitoring_token }}"
  url_ca_cert: "{{ monitoring_prometheus_ca_cert or '' }}"
_monitoring_helm:
  helm_binary: "{{ monitoring_helm_binary }}"
  helm_timeout: "{{ _monitoring_helm_timeout }}"
  adopt: "{{ _monitoring_adopt }}"
  recover: "{{ _monitoring_recover }}"
_monitoring_stack_defaults: "{{ _monitoring_place | combine(_monitoring_helm) }}"
_monitoring_info_defaults: "{{ _monitoring_place | combine(_monitoring_endpoint) }}"
# What is loaded is a matter of Prometheus itself, and not of a global query endpoint.
_monitoring_content_defaults: >-
  {{ _monitoring_info_defaults
     | combine({'url': monitoring_prometheus_url or '', 'content_namespace': monitoring_content_namespace or ''}) }}

# A lookup's result is neither templated again nor printed, so the braces of alerts and dashboards stay as they are.
_monitoring_bundle: >-
  {{ lookup('aifabric.telemetry.monitoring_bundle', content=_monitoring_content, thresholds=monitoring_thresholds,
            alert_labels=monitoring_alert_labels, rules=monitoring_rules, dashboards=monitoring_dashboards,
            scrape_intervals=_monitoring_scrape_intervals) }}
_monitoring_scrape_intervals: >-
  {{ {'dts': _monitoring_dts_scrape_interval, 'ti': _monitoring_ti_scrape_interval}
     | combine({'exporters': _monitoring_exporter_scrape_interval} if _monitoring_exporters else {}) }}

# Another host, such as Netris's, looks for DTS where the stack's own host does.
_monitoring_dts_place:
  namespace: >-
    {{ hostvars[_monitoring_source].monitoring_dts_namespace | default(hostvars[_monitoring_source].dts_namespace | default(none))
       | aifabric.telemetry.answer('monitoring_dts_namespace', 'text', _monitoring_dts_namespace)
       if _monitoring_source != inventory_hostname else _monitoring_dts_namespace }}
  name: >-
    {{ (monitoring_dts_name
        or hostvars[_monitoring_source].monitoring_dts_name | default('', true)
        or hostvars[_monitoring_source].dts_name | default('', true)) | trim }}
_monitoring_tenant_interval: >-
  {{ lookup('aifabric.telemetry.monitoring_bundle', content='rules-tenants',
            thresholds=monitoring_thresholds).rules['aifabric-tenants'][0].interval }}

_monitoring_known_exporters: [dcgm, spiderpool, node_exporter]
_monitoring_exporters: >-
  {{ monitoring_exporters
     | aifabric.telemetry.answer('monitoring_exporters', 'list', _monitoring_known_exporters, choices=_monitoring_known_exporters + ['none'])
     | reject('eq', 'none') | list }}
