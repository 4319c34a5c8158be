---
# Surveys and -e give text, blanks and nulls, and outrank every other source. Tasks read these names instead.
_netris_dpu_validate_certs: "{{ netris_dpu_validate_certs | aifabric.telemetry.answer('netris_dpu_validate_certs', 'bool', true) }}"
_netris_dpu_use_proxy: "{{ netris_dpu_use_proxy | aifabric.telemetry.answer('netris_dpu_use_proxy', 'bool', false) }}"
_netris_dpu_request_timeout: "{{ netris_dpu_request_timeout | aifabric.telemetry.answer('netris_dpu_request_timeout', 'number', 60) }}"
_netris_dpu_allow_vf_loss: "{{ netris_dpu_allow_vf_loss | aifabric.telemetry.answer('netris_dpu_allow_vf_loss', 'bool', false) }}"
_netris_dpu_allow_server_recreation: >-
  {{ netris_dpu_allow_server_recreation | aifabric.telemetry.answer('netris_dpu_allow_server_recreation', 'bool', false) }}
_netris_dpu_backup_dir: "{{ netris_dpu_backup_dir | aifabric.telemetry.answer('netris_dpu_backup_dir', 'text', '~/.ansible/netris') }}"
_netris_dpu_move: "{{ netris_dpu_move | aifabric.telemetry.answer('netris_dpu_move', 'bool', false) }}"
_netris_dpu_allow_label_pinning: "{{ netris_dpu_allow_label_pinning | aifabric.telemetry.answer('netris_dpu_allow_label_pinning', 'bool', false) }}"
_netris_dpu_require_heartbeat: "{{ netris_dpu_require_heartbeat | aifabric.telemetry.answer('netris_dpu_require_heartbeat', 'bool', true) }}"
_netris_dpu_wait_timeout: "{{ netris_dpu_wait_timeout | aifabric.telemetry.answer('netris_dpu_wait_timeout', 'number', 300) }}"
_netris_dpu_publish_tenants: "{{ netris_dpu_publish_tenants | aifabric.telemetry.answer('netris_dpu_publish_tenants', 'bool', true) }}"

# Empty values are left out, so that NETRIS_* apply. Modules run in the playbook's folder, hence the whole paths.
_netris_dpu_login: >-
  {{ {'url': _netris_dpu_url, 'username': netris_dpu_username | aifabric.telemetry.answer('netris_dpu_username'),
      'password': netris_dpu_password if netris_dpu_password | aifabric.telemetry.answer('netris_dpu_password', 'raw') else '',
      'ca_cert': _netris_dpu_ca_cert and _netris_dpu_ca_cert | expanduser | realpath}
     | dict2items | selectattr('value') | items2dict
     | combine({'validate_certs': _netris_dpu_validate_certs, 'use_proxy': _netris_dpu_use_proxy,
                'timeout': _netris_dpu_request_timeout}) }}
_netris_dpu_url: "{{ netris_dpu_url | aifabric.telemetry.answer('netris_dpu_url') }}"
_netris_dpu_ca_cert: "{{ netris_dpu_ca_cert | aifabric.telemetry.answer('netris_dpu_ca_cert', 'text', lookup('ansible.builtin.env', 'NETRIS_CA_CERT')) }}"

# These may come as YAML text.
_netris_dpu_servers: "{{ (netris_dpu_servers | from_yaml if netris_dpu_servers is string else netris_dpu_servers) or [] }}"
_netris_dpu_vnets: "{{ (netris_dpu_vnets | from_yaml if netris_dpu_vnets is string else netris_dpu_vnets) or [] }}"
_netris_dpu_port_map_types: >-
  {{ (netris_dpu_port_map_types | from_yaml if netris_dpu_port_map_types is string else netris_dpu_port_map_types) or {} }}

# The plan and the change take the same options.
_netris_dpu_server_options:
  servers: "{{ _netris_dpu_servers }}"
  port_map_types: "{{ _netris_dpu_port_map_types }}"
  allow_vf_loss: "{{ _netris_dpu_allow_vf_loss }}"
  allow_server_recreation: "{{ _netris_dpu_allow_server_recreation }}"
  backup_dir: "{{ _netris_dpu_backup_dir | expanduser | realpath }}"
_netris_dpu_vnet_options:
  vnets: "{{ _netris_dpu_vnets }}"
  move: "{{ _netris_dpu_move }}"
  allow_label_pinning: "{{ _netris_dpu_allow_label_pinning }}"
  require_heartbeat: "{{ _netris_dpu_require_heartbeat }}"
  wait_timeout: "{{ _netris_dpu_wait_timeout }}"

# After preflight.yml.
_netris_dpu_planned_servers: "{{ _netris_dpu_server_plan.servers | default([]) }}"
_netris_dpu_planned_vfs: "{{ _netris_dpu_server_plan.planned_vfs | default([]) }}"
_netris_dpu_servers_change: "{{ _netris_dpu_planned_servers | rejectattr('action', 'eq', 'none') | list | length > 0 }}"
_netris_dpu_vnets_change: "{{ _netris_dpu_vnet_plan.vnets | default([]) | selectattr('changed') | list | length > 0 }}"

# A slice may not hold the stack's placeholder, so these variables describe it as well.
_netris_dpu_has_stack: >-
  {{ (groups['monitoring_clusters'] | default([])
      or [monitoring_cluster | default(''), monitoring_kubeconfig | default(''), monitoring_auth | default('')]
         | select | map('string') | map('trim') | select | list) is truthy }}
_netris_dpu_publishes: "{{ _netris_dpu_publish_tenants and _netris_dpu_has_stack }}"
