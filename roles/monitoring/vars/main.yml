---
# Surveys and -e give text, blanks and nulls, and outrank every other source. Tasks read these names instead.
_monitoring_cluster: >-
  {{ monitoring_cluster | aifabric.telemetry.answer('monitoring_cluster', 'text', groups['monitoring_clusters'] | default([]) | first | default('')) }}
_monitoring_namespace: "{{ monitoring_namespace | aifabric.telemetry.answer('monitoring_namespace', 'text', 'kube-prometheus-stack') }}"
_monitoring_release: "{{ monitoring_release | aifabric.telemetry.answer('monitoring_release', 'text', 'kube-prometheus-stack') }}"
_monitoring_prometheus: "{{ monitoring_prometheus | aifabric.telemetry.answer('monitoring_prometheus') }}"
_monitoring_content_namespace: "{{ monitoring_content_namespace | aifabric.telemetry.answer('monitoring_content_namespace') }}"
_monitoring_prometheus_url: "{{ monitoring_prometheus_url | aifabric.telemetry.answer('monitoring_prometheus_url') }}"
_monitoring_prometheus_ca_cert: "{{ monitoring_prometheus_ca_cert | aifabric.telemetry.answer('monitoring_prometheus_ca_cert') }}"
_monitoring_global_query_url: "{{ monitoring_global_query_url | aifabric.telemetry.answer('monitoring_global_query_url') }}"
_monitoring_helm_binary: "{{ monitoring_helm_binary | aifabric.telemetry.answer('monitoring_helm_binary', 'text', 'helm') }}"
_monitoring_thresholds: "{{ monitoring_thresholds | aifabric.telemetry.answer('monitoring_thresholds', 'mapping', '') }}"
_monitoring_alert_labels: "{{ monitoring_alert_labels | aifabric.telemetry.answer('monitoring_alert_labels', 'mapping', '') }}"
_monitoring_rules: "{{ monitoring_rules | aifabric.telemetry.answer('monitoring_rules', 'mapping', '') }}"
_monitoring_dashboards: "{{ monitoring_dashboards | aifabric.telemetry.answer('monitoring_dashboards', 'mapping', '') }}"
_monitoring_ti_hosts: "{{ monitoring_ti_hosts | aifabric.telemetry.answer('monitoring_ti_hosts', 'mappings', []) }}"
_monitoring_mode: "{{ monitoring_mode | aifabric.telemetry.answer('monitoring_mode', 'text', 'auto', choices=['auto', 'install', 'attach']) }}"
_monitoring_request_timeout: "{{ monitoring_request_timeout | aifabric.telemetry.answer('monitoring_request_timeout', 'number', 30) }}"
_monitoring_wait_timeout: "{{ monitoring_wait_timeout | aifabric.telemetry.answer('monitoring_wait_timeout', 'number', 600) }}"
_monitoring_helm_timeout: "{{ monitoring_helm_timeout | aifabric.telemetry.answer('monitoring_helm_timeout', 'number', _monitoring_wait_timeout) }}"
_monitoring_chart: "{{ monitoring_chart | aifabric.telemetry.answer('monitoring_chart', 'text', 'kube-prometheus-stack') }}"
_monitoring_chart_plain_http: "{{ monitoring_chart_plain_http | aifabric.telemetry.answer('monitoring_chart_plain_http', 'bool', false) }}"
_monitoring_adopt: "{{ monitoring_adopt | aifabric.telemetry.answer('monitoring_adopt', 'bool', false) }}"
_monitoring_recover: "{{ monitoring_recover | aifabric.telemetry.answer('monitoring_recover', 'bool', false) }}"
_monitoring_content: "{{ monitoring_content | aifabric.telemetry.answer('monitoring_content', 'list', ['rules', 'alerts', 'dashboards']) }}"
_monitoring_exporter_scrape_interval: >-
  {{ monitoring_exporter_scrape_interval | aifabric.telemetry.answer('monitoring_exporter_scrape_interval', 'int', 30) }}
_monitoring_dts_discovery: >-
  {{ monitoring_dts_discovery | aifabric.telemetry.answer('monitoring_dts_discovery', 'text', 'endpointslice', choices=['endpointslice', 'srv']) }}
_monitoring_dts_scrape_interval: "{{ monitoring_dts_scrape_interval | aifabric.telemetry.answer('monitoring_dts_scrape_interval', 'int', 30) }}"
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
  {{ _monitoring_cluster
     if 'monitoring_clusters' not in group_names and _monitoring_cluster in hostvars
     else inventory_hostname }}

# Credentials are resolved here and not in the defaults, which a failed argument check would print.
# A telemetry_* variable that the inventory gives to this host alone describes another cluster, such as DPF's.
# One that the play sets describes them all.
_monitoring_kubeconfig: >-
  {{ monitoring_kubeconfig | aifabric.telemetry.answer('monitoring_kubeconfig', 'raw', '')
     or hostvars[_monitoring_source].monitoring_kubeconfig | default(none) | aifabric.telemetry.answer('monitoring_kubeconfig', 'raw', '')
     or (hostvars[_monitoring_source].telemetry_kubeconfig
         if _monitoring_source != inventory_hostname and 'telemetry_kubeconfig' in _monitoring_in_inventory
         else telemetry_kubeconfig) | default(none) | aifabric.telemetry.answer('telemetry_kubeconfig', 'raw', '') }}
_monitoring_context: >-
  {{ monitoring_context | aifabric.telemetry.answer('monitoring_context', 'text', '')
     or hostvars[_monitoring_source].monitoring_context | default(none) | aifabric.telemetry.answer('monitoring_context', 'text', '')
     or (hostvars[_monitoring_source].telemetry_kube_context
         if _monitoring_source != inventory_hostname and 'telemetry_kube_context' in _monitoring_in_inventory
         else telemetry_kube_context) | default(none) | aifabric.telemetry.answer('telemetry_kube_context', 'text', '') }}
_monitoring_auth: >-
  {{ monitoring_auth | aifabric.telemetry.answer('monitoring_auth', 'mapping', {})
     or hostvars[_monitoring_source].monitoring_auth | default(none) | aifabric.telemetry.answer('monitoring_auth', 'mapping', {})
     or (hostvars[_monitoring_source].telemetry_kube_auth
         if _monitoring_source != inventory_hostname and 'telemetry_kube_auth' in _monitoring_in_inventory
         else telemetry_kube_auth) | default(none) | aifabric.telemetry.answer('telemetry_kube_auth', 'mapping', {}) }}
_monitoring_in_inventory: "{{ hostvars[_monitoring_source] | list + hostvars[inventory_hostname] | list }}"
_monitoring_token: >-
  {{ (monitoring_prometheus_token | aifabric.telemetry.answer('monitoring_prometheus_token', 'secret')
      or hostvars[_monitoring_source].monitoring_prometheus_token | default(none)
         | aifabric.telemetry.answer('monitoring_prometheus_token', 'secret')) | string }}

# Modules run in the playbook's folder, which is not where a relative path was typed.
_monitoring_kubeconfig_found: >-
  {{ [_monitoring_kubeconfig | dirname | realpath, _monitoring_kubeconfig | basename] | path_join
     if _monitoring_kubeconfig is string and _monitoring_kubeconfig is file
     else _monitoring_kubeconfig }}

# What is unset stays out, so that K8S_AUTH_* and KUBECONFIG apply.
_monitoring_login: >-
  {{ {'timeout': _monitoring_request_timeout}
     | combine(_monitoring_auth,
               {'kubeconfig': _monitoring_kubeconfig_found} if _monitoring_kubeconfig else {},
               {'context': _monitoring_context} if _monitoring_context else {}) }}

_monitoring_place:
  namespace: "{{ _monitoring_namespace }}"
  release: "{{ _monitoring_release }}"
  mode: "{{ _monitoring_mode }}"
  prometheus: "{{ _monitoring_prometheus }}"
_monitoring_endpoint:
  url: "{{ _monitoring_prometheus_url or (_monitoring_global_query_url if _monitoring_global_query_url | lower != 'none' else '') }}"
  url_token: "{{ _monitoring_token }}"
  url_ca_cert: "{{ _monitoring_prometheus_ca_cert }}"
_monitoring_helm:
  helm_binary: "{{ _monitoring_helm_binary }}"
  helm_timeout: "{{ _monitoring_helm_timeout }}"
  adopt: "{{ _monitoring_adopt }}"
  recover: "{{ _monitoring_recover }}"
_monitoring_stack_defaults: "{{ _monitoring_place | combine(_monitoring_helm) }}"
_monitoring_info_defaults: "{{ _monitoring_place | combine(_monitoring_endpoint) }}"
# What is loaded is a matter of Prometheus itself, and not of a global query endpoint.
_monitoring_content_defaults: >-
  {{ _monitoring_info_defaults
     | combine({'url': _monitoring_prometheus_url, 'content_namespace': _monitoring_content_namespace}) }}

# The release's settings. What is unset stays out, so that the release keeps its value.
_monitoring_settings: >-
  {{ {
    'storage_class': monitoring_storage_class | aifabric.telemetry.answer('monitoring_storage_class', 'text', none),
    'storage_size': monitoring_storage_size | aifabric.telemetry.answer('monitoring_storage_size', 'text', none),
    'expected_series': monitoring_expected_series | aifabric.telemetry.answer('monitoring_expected_series', 'int', none),
    'node_selector': monitoring_node_selector | aifabric.telemetry.answer('monitoring_node_selector', 'mapping', none),
    'tolerations': monitoring_tolerations | aifabric.telemetry.answer('monitoring_tolerations', 'mappings', none),
    'service_type': monitoring_service_type
      | aifabric.telemetry.answer('monitoring_service_type', 'text', none, choices=['ClusterIP', 'NodePort', 'LoadBalancer']),
    'prometheus_external_url': monitoring_prometheus_external_url | aifabric.telemetry.answer('monitoring_prometheus_external_url', 'text', none),
    'alertmanager_external_url': monitoring_alertmanager_external_url | aifabric.telemetry.answer('monitoring_alertmanager_external_url', 'text', none),
    'node_exporter': monitoring_node_exporter | aifabric.telemetry.answer('monitoring_node_exporter', 'bool', none),
    'kube_state_metrics': monitoring_kube_state_metrics | aifabric.telemetry.answer('monitoring_kube_state_metrics', 'bool', none),
    'retention': monitoring_retention | aifabric.telemetry.answer('monitoring_retention', 'text', none),
    'image_registry': monitoring_image_registry | aifabric.telemetry.answer('monitoring_image_registry', 'text', none),
    'image_pull_secrets': monitoring_image_pull_secrets | aifabric.telemetry.answer('monitoring_image_pull_secrets', 'list', none),
    'grafana_password': monitoring_grafana_password | aifabric.telemetry.answer('monitoring_grafana_password', 'secret', none),
    'grafana_password_version': monitoring_grafana_password_version | aifabric.telemetry.answer('monitoring_grafana_password_version', 'text', none),
    'alert_receivers': monitoring_alert_receivers | aifabric.telemetry.answer('monitoring_alert_receivers', 'mappings', none),
    'shards': monitoring_shards | aifabric.telemetry.answer('monitoring_shards', 'int', none),
    'global_query_url': monitoring_global_query_url | aifabric.telemetry.answer('monitoring_global_query_url', 'text', none),
    'remote_write': monitoring_remote_write | aifabric.telemetry.answer('monitoring_remote_write', 'mappings', none),
    'values': monitoring_values | aifabric.telemetry.answer('monitoring_values', 'mapping', none),
  } | dict2items | rejectattr('value', 'none') | items2dict }}

# A lookup's result is neither templated again nor printed, so the braces of alerts and dashboards stay as they are.
_monitoring_bundle: >-
  {{ lookup('aifabric.telemetry.monitoring_bundle', content=_monitoring_content, thresholds=_monitoring_thresholds,
            alert_labels=_monitoring_alert_labels, rules=_monitoring_rules, dashboards=_monitoring_dashboards,
            scrape_intervals=_monitoring_scrape_intervals, earlier=_monitoring_installed.earlier | default({})) }}
_monitoring_keep_own: "{{ (['rules'] if _monitoring_rules == '' else []) + (['dashboards'] if _monitoring_dashboards == '' else []) }}"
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
    {{ _monitoring_dts_name
       or hostvars[_monitoring_source].monitoring_dts_name | default(hostvars[_monitoring_source].dts_name | default(none))
          | aifabric.telemetry.answer('monitoring_dts_name') }}
_monitoring_tenant_interval: >-
  {{ lookup('aifabric.telemetry.monitoring_bundle', content='rules-tenants',
            thresholds=_monitoring_thresholds).rules['aifabric-tenants'][0].interval }}

_monitoring_known_exporters: [dcgm, spiderpool, node_exporter]
_monitoring_exporters: >-
  {{ monitoring_exporters
     | aifabric.telemetry.answer('monitoring_exporters', 'list', _monitoring_known_exporters, choices=_monitoring_known_exporters + ['none'])
     | reject('eq', 'none') | list }}
