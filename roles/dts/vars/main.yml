---
# Empty values are left out, so that K8S_AUTH_* and KUBECONFIG apply.
_dts_given:
  # Modules run in the playbook's folder, which is not where a relative path was typed.
  kubeconfig: "{{ dts_kubeconfig | realpath if dts_kubeconfig is string and dts_kubeconfig is file else dts_kubeconfig }}"
  context: "{{ dts_context }}"
  namespace: "{{ dts_namespace }}"
  name: "{{ dts_name }}"
_dts_mapping: "{{ (dts_auth | from_yaml if dts_auth is string else dts_auth) or {} }}"
_dts_options: "{{ _dts_mapping | combine(_dts_given | dict2items | selectattr('value') | items2dict) }}"

_dts_current: "{{ _dts_found.services | selectattr('current') | list }}"
_dts_closed: "{{ _dts_current | rejectattr('exposed') | map(attribute='name') | list }}"
# Only a headless Service with endpoints has SRV records for DPUs.
_dts_headless: "{{ _dts_current | selectattr('service_type', 'eq', 'None') | selectattr('targets') | list }}"
# One DNS message holds about 500 DPUs. A service that has a target at that index is too large to check.
_dts_in_dns: "{{ _dts_headless | selectattr('targets.500', 'undefined') | list }}"
_dts_beyond_dns: "{{ _dts_headless | selectattr('targets.500', 'defined') | map(attribute='name') | list }}"
_dts_dns_check:
  srv_names: "{{ _dts_in_dns | map(attribute='srv_name') | list }}"
  expected_targets: "{{ _dts_in_dns | map(attribute='targets') | flatten }}"
  nameserver: "{{ dts_nameserver or '' }}"
  wait_timeout: "{{ [dts_wait_timeout | float, 60] | min }}"
  timeout: 5
