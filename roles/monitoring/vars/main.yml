---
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
  {{ {'timeout': monitoring_request_timeout}
     | combine(_monitoring_auth,
               {'kubeconfig': _monitoring_kubeconfig_found} if _monitoring_kubeconfig else {},
               {'context': _monitoring_context} if _monitoring_context else {}) }}

_monitoring_place:
  namespace: "{{ monitoring_namespace }}"
  release: "{{ monitoring_release }}"
  mode: "{{ monitoring_mode }}"
  prometheus: "{{ monitoring_prometheus or '' }}"
_monitoring_endpoint:
  url: "{{ monitoring_prometheus_url or monitoring_global_query_url or '' }}"
  url_token: "{{ _monitoring_token }}"
  url_ca_cert: "{{ monitoring_prometheus_ca_cert or '' }}"
_monitoring_helm:
  helm_binary: "{{ monitoring_helm_binary }}"
  helm_timeout: "{{ monitoring_helm_timeout }}"
  adopt: "{{ monitoring_adopt }}"
  recover: "{{ monitoring_recover }}"
_monitoring_stack_defaults: "{{ _monitoring_place | combine(_monitoring_helm) }}"
_monitoring_info_defaults: "{{ _monitoring_place | combine(_monitoring_endpoint) }}"
# What is loaded is a matter of Prometheus itself, and not of a global query endpoint.
_monitoring_content_defaults: >-
  {{ _monitoring_info_defaults
     | combine({'url': monitoring_prometheus_url or '', 'content_namespace': monitoring_content_namespace or ''}) }}

# A lookup's result is neither templated again nor printed, so the braces of alerts and dashboards stay as they are.
_monitoring_bundle: >-
  {{ lookup('aifabric.telemetry.monitoring_bundle', content=monitoring_content, thresholds=monitoring_thresholds,
            alert_labels=monitoring_alert_labels, rules=monitoring_rules, dashboards=monitoring_dashboards) }}

# Another host, such as Netris's, looks for DTS where the stack's own host does.
_monitoring_dts_place:
  namespace: >-
    {{ hostvars[_monitoring_source].monitoring_dts_namespace
       | default(hostvars[_monitoring_source].dts_namespace | default(monitoring_dts_namespace))
       if _monitoring_source != inventory_hostname else monitoring_dts_namespace }}
  name: >-
    {{ (monitoring_dts_name
        or hostvars[_monitoring_source].monitoring_dts_name | default('', true)
        or hostvars[_monitoring_source].dts_name | default('', true)) }}
_monitoring_tenant_interval: >-
  {{ lookup('aifabric.telemetry.monitoring_bundle', content='rules-tenants',
            thresholds=monitoring_thresholds).rules['aifabric-tenants'][0].interval }}

# Lists arrive as text from -e NAME=a,b and from surveys, where blank means the default.
_monitoring_known_exporters: [dcgm, spiderpool, node_exporter]
_monitoring_word: '[^][,\s\x22\x27]+'
_monitoring_exporters: >-
  {{ _monitoring_known_exporters if monitoring_exporters in [none, '']
     else monitoring_exporters | string | regex_findall(_monitoring_word) | reject('eq', 'none') | list }}
