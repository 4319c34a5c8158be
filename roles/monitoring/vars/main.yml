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

# What is unset stays out, so that K8S_AUTH_* and KUBECONFIG apply.
_monitoring_login: >-
  {{ {'timeout': monitoring_request_timeout}
     | combine(_monitoring_auth,
               {'kubeconfig': _monitoring_kubeconfig} if _monitoring_kubeconfig else {},
               {'context': _monitoring_context} if _monitoring_context else {}) }}
