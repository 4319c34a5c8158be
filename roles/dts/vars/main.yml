---
# Surveys and -e give text, blanks and nulls, and outrank every other source. Tasks read these names instead.
_dts_namespace: "{{ dts_namespace | aifabric.telemetry.answer('dts_namespace', 'text', 'dpf-operator-system') }}"
_dts_name: "{{ dts_name | aifabric.telemetry.answer('dts_name') }}"
_dts_port: "{{ dts_port | aifabric.telemetry.answer('dts_port', 'int') }}"
_dts_allow_node_effect: "{{ dts_allow_node_effect | aifabric.telemetry.answer('dts_allow_node_effect', 'bool', false) }}"
_dts_wait: "{{ dts_wait | aifabric.telemetry.answer('dts_wait', 'bool', true) }}"
_dts_wait_timeout: "{{ dts_wait_timeout | aifabric.telemetry.answer('dts_wait_timeout', 'number', 300) }}"
_dts_dns_host: "{{ dts_dns_host | aifabric.telemetry.answer('dts_dns_host') }}"
_dts_nameserver: "{{ dts_nameserver | aifabric.telemetry.answer('dts_nameserver') }}"
_dts_cluster_domain: "{{ dts_cluster_domain | aifabric.telemetry.answer('dts_cluster_domain', 'text', 'cluster.local') }}"
_dts_kubeconfig: >-
  {{ dts_kubeconfig | aifabric.telemetry.answer('dts_kubeconfig', 'raw')
     or telemetry_kubeconfig | default(none) | aifabric.telemetry.answer('telemetry_kubeconfig', 'raw') }}
_dts_context: >-
  {{ dts_context | aifabric.telemetry.answer('dts_context')
     or telemetry_kube_context | default(none) | aifabric.telemetry.answer('telemetry_kube_context') }}
_dts_auth: >-
  {{ dts_auth | aifabric.telemetry.answer('dts_auth', 'mapping',
       telemetry_kube_auth | default(none) | aifabric.telemetry.answer('telemetry_kube_auth', 'mapping', {})) }}

# Empty values are left out, so that K8S_AUTH_* and KUBECONFIG apply.
_dts_given:
  # Modules run in the playbook's folder, which is not where a relative path was typed.
  # A link to the file is not followed: the paths in a kubeconfig are relative to the link.
  kubeconfig: >-
    {{ [_dts_kubeconfig | dirname | realpath, _dts_kubeconfig | basename] | path_join
       if _dts_kubeconfig is string and _dts_kubeconfig is file else _dts_kubeconfig }}
  context: "{{ _dts_context }}"
  namespace: "{{ _dts_namespace }}"
  name: "{{ _dts_name }}"
_dts_options: "{{ _dts_auth | combine(_dts_given | dict2items | selectattr('value') | items2dict) }}"

_dts_current: "{{ _dts_found.services | selectattr('current') | list }}"
_dts_closed: "{{ _dts_current | rejectattr('exposed') | map(attribute='name') | list }}"
# Only a headless Service with endpoints has SRV records for DPUs.
_dts_headless: "{{ _dts_current | selectattr('service_type', 'eq', 'None') | selectattr('targets') | list }}"
# One DNS message holds about 500 DPUs. A service that has a target at that index is too large to check.
_dts_in_dns: "{{ _dts_headless | selectattr('targets.500', 'undefined') | list }}"
_dts_beyond_dns: "{{ _dts_headless | selectattr('targets.500', 'defined') | map(attribute='name') | list }}"
_dts_dns_wait: "{{ _dts_wait_timeout if _dts_wait_timeout | float < 60 else 60 }}"
_dts_dns_check:
  srv_names: "{{ _dts_in_dns | map(attribute='srv_name') | list }}"
  expected_targets: "{{ _dts_in_dns | map(attribute='targets') | flatten }}"
  nameserver: "{{ _dts_nameserver }}"
  wait_timeout: "{{ _dts_dns_wait }}"
  timeout: 5
