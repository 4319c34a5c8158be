---
# A TI's host takes the settings for reaching UTM from UTM's host, when that is the only one in sight.
_utm_in_sight: "{{ groups['utm_hosts'] | default([]) }}"
_utm_source: "{{ _utm_in_sight[0] if _utm_in_sight | length == 1 else inventory_hostname }}"

_utm_machine: >-
  {{ ufm_telemetry_local_host | default(inventory_hostname, true)
  if inventory_hostname in ['localhost', '127.0.0.1'] else inventory_hostname }}

_utm_engine:
  docker_host: "{{ telemetry_docker_host | default('unix:///var/run/docker.sock', true) }}"
  data_root: "{{ telemetry_data_root | default('/var/lib/managed_telemetry', true) }}"
  install_packages: "{{ telemetry_install_packages | default(true) }}"
  wait_timeout: "{{ utm_wait_timeout }}"
_utm_wanted:
  image: "{{ utm_image }}"
  settings: "{{ utm_settings }}"
  switch_image: "{{ utm_switch_telemetry_image }}"
_utm_server: "{{ _utm_engine | combine(_utm_wanted, _utm_login, {'adopt': utm_adopt}, utm_server_options) }}"

_utm_address: >-
  {{ '127.0.0.1' if _utm_machine in ['localhost', '127.0.0.1']
  else hostvars[_utm_machine].ansible_host | default(_utm_machine, true) }}
_utm_ufm:
  url: "{{ utm_ufm_url or 'https://' ~ ('[' ~ _utm_address ~ ']' if ':' in _utm_address else _utm_address) }}"
_utm_plugin: "{{ _utm_engine | combine(_utm_wanted, _utm_ufm, _utm_access, utm_plugin_options) }}"

_utm_api: "{{ _utm_access | combine({'url': utm_url, 'use_proxy': utm_use_proxy}) }}"
_utm_access: "{{ _utm_login | combine({'ca_cert': utm_ca_cert or '', 'timeout': utm_timeout}) }}"
_utm_login:
  status_query: "{{ utm_status_query or '' }}"
  username: "{{ utm_username or '' }}"
  password: "{{ utm_password or hostvars[_utm_source].utm_password | default('', true) }}"
  token: "{{ utm_token or hostvars[_utm_source].utm_token | default('', true) }}"
  validate_certs: "{{ utm_validate_certs }}"

# A UTM that these playbooks start and stop need not exist yet in check mode, nor still exist when TIs leave.
# A plugin outlasts its TIs, so it has to hear that they leave.
_utm_is_ours: "{{ utm_mode == 'standalone' and (_utm_in_sight or utm_image) is truthy }}"
_utm_only_removing: "{{ utm_members | map(attribute='state', default='present') | reject('eq', 'absent') | list == [] }}"
_utm_may_be_missing: >-
  {{ _utm_forecast or (_utm_is_ours and (ansible_check_mode or _utm_only_removing))
  or (utm_mode == 'plugin' and ansible_check_mode and _utm_in_sight is truthy) }}
_utm_forecast: "{{ utm_members_forecast | bool }}"
_utm_members_wait: "{{ 0 if _utm_forecast else [utm_wait_timeout | float, 10] | min if _utm_may_be_missing else utm_wait_timeout }}"
