---
_ufm_telemetry_machine: >-
  {{ (ufm_telemetry_local_host if inventory_hostname in ['localhost', '127.0.0.1'] else '') or inventory_hostname }}

# The module that runs this host's TIs, and its options. Empty ones are left out, so that an adopted TI keeps its own.
_ufm_telemetry_module: aifabric.telemetry.ufm_telemetry_{{ 'bringup' if ufm_telemetry_bringup_package else 'instances' }}
_ufm_telemetry_root: "{{ telemetry_data_root | default('/var/lib/managed_telemetry', true) }}"
_ufm_telemetry_engine: "{{ telemetry_docker_host | default('unix:///var/run/docker.sock', true) }}"
_ufm_telemetry_switch_image: >-
  {{ utm_switch_telemetry_image | default('')
  or hostvars[groups['utm_hosts'] | default([]) | first | default(inventory_hostname)].utm_switch_telemetry_image
  | default('') }}
_ufm_telemetry_always:
  data_root: "{{ _ufm_telemetry_root }}"
  install_packages: "{{ telemetry_install_packages | default(true) }}"
  sample_rate: "{{ ufm_telemetry_sample_rate }}"
  settings: "{{ ufm_telemetry_settings }}"
  managed: "{{ ufm_telemetry_managed }}"
  dt_receiver: "{{ true if _ufm_telemetry_switch_image and ufm_telemetry_dt_receiver in ['', none] else ufm_telemetry_dt_receiver }}"
  common_data_dir: "{{ ufm_telemetry_common_data_dir }}"
  listen_address: "{{ '::' if ':' in (ufm_telemetry_address or ansible_host | default(inventory_hostname)) else '' }}"
  wait_timeout: "{{ ufm_telemetry_wait_timeout }}"
_ufm_telemetry_in_containers:
  docker_host: "{{ _ufm_telemetry_engine }}"
  image: "{{ ufm_telemetry_image }}"
  ulimits: "{{ ufm_telemetry_ulimits }}"
  adopt: "{{ ufm_telemetry_adopt }}"
_ufm_telemetry_arguments: >-
  {{ _ufm_telemetry_always
  | combine({'package': ufm_telemetry_bringup_package} if ufm_telemetry_bringup_package else _ufm_telemetry_in_containers)
  | dict2items | rejectattr('value', 'in', ['', none]) | items2dict
  | combine(ufm_telemetry_options, _ufm_telemetry_call) }}

# This host's route, and those of all hosts that have come this far. Reading them all is costly, so only leaders do.
_ufm_telemetry_route: "{{ _ufm_telemetry_found.route }}"
_ufm_telemetry_routes: >-
  {{ ansible_play_batch | map('extract', hostvars, ['_ufm_telemetry_found', 'route']) | select('defined') | list }}
_ufm_telemetry_peers: "{{ _ufm_telemetry_routes | selectattr('utm_url', 'eq', _ufm_telemetry_route.utm_url) | list }}"
_ufm_telemetry_scrapes: >-
  {{ _ufm_telemetry_routes | selectattr('stack', 'eq', _ufm_telemetry_route.stack) | map(attribute='scrape') | list }}

# After leaders.yml: whether this host calls UTM, and what came of the last call that was made for it.
_ufm_telemetry_leader: "{{ _ufm_telemetry_leaders.utm_url[_ufm_telemetry_route.utm_url] }}"
_ufm_telemetry_leads: "{{ _ufm_telemetry_leader == inventory_hostname }}"
_ufm_telemetry_failure: "{{ hostvars[_ufm_telemetry_leader]._ufm_telemetry_utm_failure }}"

# After rollout.yml: its plan, and this host's part. The host that made it may have failed since.
_ufm_telemetry_plan: "{{ hostvars[_ufm_telemetry_planners[_ufm_telemetry_route.utm_url]]._ufm_telemetry_rollout }}"
_ufm_telemetry_work: "{{ _ufm_telemetry_plan.work[inventory_hostname] | default({}) }}"
