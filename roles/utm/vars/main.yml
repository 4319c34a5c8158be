---
# Surveys and -e give text, blanks and nulls, and outrank every other source. Tasks read these names instead.
_utm_image: "{{ utm_image | aifabric.telemetry.answer('utm_image', 'raw') }}"
_utm_switch_telemetry_image: "{{ utm_switch_telemetry_image | aifabric.telemetry.answer('utm_switch_telemetry_image') }}"
_utm_adopt: "{{ utm_adopt | aifabric.telemetry.answer('utm_adopt', 'bool', false) }}"
_utm_ufm_url: "{{ utm_ufm_url | aifabric.telemetry.answer('utm_ufm_url') }}"
_utm_ufm_statistics: "{{ utm_ufm_statistics | aifabric.telemetry.answer('utm_ufm_statistics', 'bool', false) }}"
_utm_ufm_standby_hosts: "{{ utm_ufm_standby_hosts | aifabric.telemetry.answer('utm_ufm_standby_hosts', 'list', []) }}"
_utm_settings: "{{ utm_settings | aifabric.telemetry.answer('utm_settings', 'mapping', {}) }}"
_utm_server_options: "{{ utm_server_options | aifabric.telemetry.answer('utm_server_options', 'mapping', {}) }}"
_utm_plugin_options: "{{ utm_plugin_options | aifabric.telemetry.answer('utm_plugin_options', 'mapping', {}) }}"
_utm_members_options: "{{ utm_members_options | aifabric.telemetry.answer('utm_members_options', 'mapping', {}) }}"
_utm_root: "{{ telemetry_data_root | default(none) | aifabric.telemetry.answer('telemetry_data_root', 'text', '/var/lib/managed_telemetry') }}"
_utm_docker_host: >-
  {{ telemetry_docker_host | default(none) | aifabric.telemetry.answer('telemetry_docker_host', 'text', 'unix:///var/run/docker.sock') }}
_utm_install_packages: "{{ telemetry_install_packages | default(none) | aifabric.telemetry.answer('telemetry_install_packages', 'bool', true) }}"
_utm_purge_data: "{{ telemetry_purge_data | default(none) | aifabric.telemetry.answer('telemetry_purge_data', 'bool', false) }}"
_utm_local_host: "{{ ufm_telemetry_local_host | default(none) | aifabric.telemetry.answer('ufm_telemetry_local_host') }}"

# A TI's host takes the settings for reaching UTM from UTM's host, when that is the only one in sight.
_utm_in_sight: "{{ groups['utm_hosts'] | default([]) }}"
_utm_source: "{{ _utm_in_sight[0] if _utm_in_sight | length == 1 else inventory_hostname }}"
_utm_mode: >-
  {{ utm_mode | aifabric.telemetry.answer('utm_mode', 'text',
  hostvars[_utm_source].utm_mode | default(none) | aifabric.telemetry.answer('utm_mode', 'text', 'standalone', choices=_utm_modes), choices=_utm_modes) }}
_utm_modes: [standalone, plugin, external]
_utm_api_host: >-
  {{ utm_api_host | aifabric.telemetry.answer('utm_api_host', 'text',
  hostvars[_utm_source].utm_api_host | default(none) | aifabric.telemetry.answer('utm_api_host')) }}
_utm_status_query: >-
  {{ utm_status_query | aifabric.telemetry.answer('utm_status_query', 'text',
  hostvars[_utm_source].utm_status_query | default(none) | aifabric.telemetry.answer('utm_status_query')) | string }}
_utm_validate_certs: >-
  {{ utm_validate_certs | aifabric.telemetry.answer('utm_validate_certs', 'bool',
  hostvars[_utm_source].utm_validate_certs | default(none) | aifabric.telemetry.answer('utm_validate_certs', 'bool', true)) }}
_utm_use_proxy: >-
  {{ utm_use_proxy | aifabric.telemetry.answer('utm_use_proxy', 'bool',
  hostvars[_utm_source].utm_use_proxy | default(none) | aifabric.telemetry.answer('utm_use_proxy', 'bool', false)) }}
_utm_timeout: >-
  {{ utm_timeout | aifabric.telemetry.answer('utm_timeout', 'number',
  hostvars[_utm_source].utm_timeout | default(none) | aifabric.telemetry.answer('utm_timeout', 'number', 30)) }}
_utm_wait_timeout: >-
  {{ utm_wait_timeout | aifabric.telemetry.answer('utm_wait_timeout', 'number',
  hostvars[_utm_source].utm_wait_timeout | default(none) | aifabric.telemetry.answer('utm_wait_timeout', 'number', 300)) }}

_utm_machine: >-
  {{ (_utm_local_host or inventory_hostname)
  if inventory_hostname in ['localhost', '127.0.0.1'] else inventory_hostname }}

_utm_engine:
  docker_host: "{{ _utm_docker_host }}"
  data_root: "{{ _utm_root }}"
  install_packages: "{{ _utm_install_packages }}"
  wait_timeout: "{{ _utm_wait_timeout }}"
_utm_wanted:
  image: "{{ _utm_image }}"
  settings: "{{ _utm_settings }}"
  switch_image: "{{ _utm_switch_telemetry_image }}"
_utm_server: "{{ _utm_engine | combine(_utm_wanted, _utm_login, {'adopt': _utm_adopt}, _utm_server_options) }}"
_utm_removal: "{{ _utm_engine | combine(_utm_login, _utm_server_options, {'state': 'absent', 'purge_data': _utm_purge_data}) }}"
_utm_keep_with_members: "{{ utm_keep_with_members | aifabric.telemetry.answer('utm_keep_with_members', 'bool', false) }}"
# For the names of the tasks that may load an image.
_utm_load_limit: >-
  (a new image may take up to {{ (_utm_plugin_options if _utm_mode == 'plugin' else _utm_server_options).load_timeout | default(1800) }} s to load)

_utm_address: >-
  {{ '127.0.0.1' if _utm_machine in ['localhost', '127.0.0.1']
  else hostvars[_utm_machine].ansible_host | default(_utm_machine, true) }}
_utm_ufm:
  url: "{{ _utm_ufm_url or 'https://' ~ ('[' ~ _utm_address ~ ']' if ':' in _utm_address else _utm_address) }}"
_utm_plugin: "{{ _utm_engine | combine(_utm_wanted, _utm_ufm, _utm_access, _utm_plugin_options) }}"

_utm_api: "{{ _utm_access | combine({'url': utm_url, 'use_proxy': _utm_use_proxy}) }}"
_utm_access: "{{ _utm_login | combine({'ca_cert': _utm_ca_cert, 'timeout': _utm_timeout}) }}"
# What is still unset comes from the environment, where AWX's credential puts it. `string` keeps ansible-core 2.16 from retyping it.
_utm_ca_cert: >-
  {{ (utm_ca_cert | aifabric.telemetry.answer('utm_ca_cert')
  or hostvars[_utm_source].utm_ca_cert | default(none) | aifabric.telemetry.answer('utm_ca_cert')
  or lookup('ansible.builtin.env', 'UTM_CA_CERT')) | string }}
_utm_login:
  status_query: "{{ _utm_status_query | string }}"
  username: >-
    {{ (utm_username | aifabric.telemetry.answer('utm_username')
    or hostvars[_utm_source].utm_username | default(none) | aifabric.telemetry.answer('utm_username')
    or lookup('ansible.builtin.env', 'UTM_USERNAME')) | string }}
  password: >-
    {{ (utm_password | aifabric.telemetry.answer('utm_password', 'secret')
    or hostvars[_utm_source].utm_password | default(none) | aifabric.telemetry.answer('utm_password', 'secret')
    or lookup('ansible.builtin.env', 'UTM_PASSWORD')) | string }}
  token: >-
    {{ (utm_token | aifabric.telemetry.answer('utm_token', 'secret')
    or hostvars[_utm_source].utm_token | default(none) | aifabric.telemetry.answer('utm_token', 'secret')
    or lookup('ansible.builtin.env', 'UTM_TOKEN')) | string }}
  validate_certs: "{{ _utm_validate_certs }}"

# A UTM that these playbooks start and stop need not exist yet in check mode, nor still exist when TIs leave.
# A plugin outlasts its TIs, so it has to hear that they leave.
_utm_is_ours: "{{ _utm_mode == 'standalone' and (_utm_in_sight or _utm_image) is truthy }}"
_utm_only_removing: "{{ utm_members | map(attribute='state', default='present') | reject('eq', 'absent') | list == [] }}"
_utm_may_be_missing: >-
  {{ _utm_forecast or (_utm_is_ours and (ansible_check_mode or _utm_only_removing))
  or (_utm_mode == 'plugin' and ansible_check_mode and _utm_in_sight is truthy) }}
_utm_forecast: "{{ utm_members_forecast | aifabric.telemetry.answer('utm_members_forecast', 'bool', false) }}"
_utm_members_wait: "{{ 0 if _utm_forecast else [_utm_wait_timeout | float, 10] | min if _utm_may_be_missing else _utm_wait_timeout }}"
