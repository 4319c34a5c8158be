---
_ufm_telemetry_machine: >-
  {{ (ufm_telemetry_local_host if inventory_hostname in ['localhost', '127.0.0.1'] else '') or inventory_hostname }}

_ufm_telemetry_engine:
  docker_host: "{{ telemetry_docker_host | default('unix:///var/run/docker.sock', true) }}"
  data_root: "{{ telemetry_data_root | default('/var/lib/managed_telemetry', true) }}"
  install_packages: "{{ telemetry_install_packages | default(true) }}"

_ufm_telemetry_wanted:
  instances: "{{ ufm_telemetry_instances }}"
  image: "{{ ufm_telemetry_image }}"
  sample_rate: "{{ ufm_telemetry_sample_rate }}"
  settings: "{{ ufm_telemetry_settings }}"
  ulimits: "{{ ufm_telemetry_ulimits }}"
  listen_address: "{{ '::' if ':' in (ufm_telemetry_address or ansible_host | default('')) else '0.0.0.0' }}"
  wait_timeout: "{{ ufm_telemetry_wait_timeout }}"
_ufm_telemetry_deploy: "{{ _ufm_telemetry_engine | combine(_ufm_telemetry_wanted, ufm_telemetry_options) }}"
_ufm_telemetry_unwanted:
  state: absent
  purge_data: "{{ telemetry_purge_data | default(false, true) }}"
_ufm_telemetry_removal: "{{ _ufm_telemetry_engine | combine(ufm_telemetry_options, _ufm_telemetry_unwanted) }}"

# The routes of the hosts that have come this far. Reading them all is costly, so only leaders do.
_ufm_telemetry_routes: >-
  {{ ansible_play_hosts | map('extract', hostvars, ['_ufm_telemetry_found', 'route']) | select('defined') | list }}
