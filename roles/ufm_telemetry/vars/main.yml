---
# Surveys and -e give text, blanks and nulls, and outrank every other source. Tasks read these names instead.
_ufm_telemetry_image: "{{ ufm_telemetry_image | aifabric.telemetry.answer('ufm_telemetry_image', 'raw') }}"
_ufm_telemetry_bringup_package: "{{ ufm_telemetry_bringup_package | aifabric.telemetry.answer('ufm_telemetry_bringup_package', 'raw') }}"
_ufm_telemetry_sample_rate: "{{ ufm_telemetry_sample_rate | aifabric.telemetry.answer('ufm_telemetry_sample_rate', 'int') }}"
_ufm_telemetry_settings: "{{ ufm_telemetry_settings | aifabric.telemetry.answer('ufm_telemetry_settings', 'mapping', {}) }}"
_ufm_telemetry_ulimits: "{{ ufm_telemetry_ulimits | aifabric.telemetry.answer('ufm_telemetry_ulimits', 'mapping') }}"
_ufm_telemetry_options: "{{ ufm_telemetry_options | aifabric.telemetry.answer('ufm_telemetry_options', 'mapping', {}) }}"
_ufm_telemetry_managed: "{{ ufm_telemetry_managed | aifabric.telemetry.answer('ufm_telemetry_managed', 'bool') }}"
_ufm_telemetry_dt_receiver: "{{ ufm_telemetry_dt_receiver | aifabric.telemetry.answer('ufm_telemetry_dt_receiver', 'bool') }}"
_ufm_telemetry_common_data_dir: "{{ ufm_telemetry_common_data_dir | aifabric.telemetry.answer('ufm_telemetry_common_data_dir') }}"
_ufm_telemetry_wait_timeout: "{{ ufm_telemetry_wait_timeout | aifabric.telemetry.answer('ufm_telemetry_wait_timeout', 'number', 300) }}"
_ufm_telemetry_address: "{{ ufm_telemetry_address | aifabric.telemetry.answer('ufm_telemetry_address') }}"
_ufm_telemetry_local_host: "{{ ufm_telemetry_local_host | aifabric.telemetry.answer('ufm_telemetry_local_host') }}"
_ufm_telemetry_prune: "{{ ufm_telemetry_prune | aifabric.telemetry.answer('ufm_telemetry_prune', 'bool', false) }}"
_ufm_telemetry_adopt: "{{ ufm_telemetry_adopt | aifabric.telemetry.answer('ufm_telemetry_adopt', 'bool', false) }}"
_ufm_telemetry_allow_coverage_loss: >-
  {{ ufm_telemetry_allow_coverage_loss | aifabric.telemetry.answer('ufm_telemetry_allow_coverage_loss', 'bool', false) }}
_ufm_telemetry_root: >-
  {{ telemetry_data_root | default(none) | aifabric.telemetry.answer('telemetry_data_root', 'text', '/var/lib/managed_telemetry') }}
_ufm_telemetry_install_packages: >-
  {{ telemetry_install_packages | default(none) | aifabric.telemetry.answer('telemetry_install_packages', 'bool', true) }}
_ufm_telemetry_purge_data: "{{ telemetry_purge_data | default(none) | aifabric.telemetry.answer('telemetry_purge_data', 'bool', false) }}"
_ufm_telemetry_engine: >-
  {{ telemetry_docker_host | default(none) | aifabric.telemetry.answer('telemetry_docker_host', 'text', 'unix:///var/run/docker.sock') }}
_ufm_telemetry_maintenance: >-
  {{ telemetry_maintenance | default(none) | aifabric.telemetry.answer('telemetry_maintenance', 'text', '', choices=['pause', 'resume']) }}

_ufm_telemetry_machine: >-
  {{ (_ufm_telemetry_local_host if inventory_hostname in ['localhost', '127.0.0.1'] else '') or inventory_hostname }}

# The module that runs this host's TIs, and its options. Empty ones are left out, so that a TI keeps what it has.
_ufm_telemetry_module: aifabric.telemetry.ufm_telemetry_{{ 'bringup' if _ufm_telemetry_bringup_package else 'instances' }}
_ufm_telemetry_switch_image: >-
  {{ utm_switch_telemetry_image | default(none) | aifabric.telemetry.answer('utm_switch_telemetry_image')
  or hostvars[groups['utm_hosts'] | default([]) | first | default(inventory_hostname)].utm_switch_telemetry_image
  | default(none) | aifabric.telemetry.answer('utm_switch_telemetry_image') }}
_ufm_telemetry_always:
  data_root: "{{ _ufm_telemetry_root }}"
  install_packages: "{{ _ufm_telemetry_install_packages }}"
  sample_rate: "{{ _ufm_telemetry_sample_rate }}"
  settings: "{{ _ufm_telemetry_settings }}"
  managed: "{{ _ufm_telemetry_managed }}"
  dt_receiver: "{{ true if _ufm_telemetry_switch_image and _ufm_telemetry_dt_receiver == '' else _ufm_telemetry_dt_receiver }}"
  common_data_dir: "{{ _ufm_telemetry_common_data_dir }}"
  listen_address: "{{ '::' if ':' in (_ufm_telemetry_address or ansible_host | default(inventory_hostname)) else '' }}"
  wait_timeout: "{{ _ufm_telemetry_wait_timeout }}"
_ufm_telemetry_in_containers:
  docker_host: "{{ _ufm_telemetry_engine }}"
  image: "{{ _ufm_telemetry_image }}"
  ulimits: "{{ _ufm_telemetry_ulimits }}"
  adopt: "{{ _ufm_telemetry_adopt }}"
_ufm_telemetry_usual: >-
  {{ _ufm_telemetry_always
  | combine({'package': _ufm_telemetry_bringup_package} if _ufm_telemetry_bringup_package else _ufm_telemetry_in_containers)
  | dict2items | rejectattr('value', 'in', ['', none]) | items2dict }}
_ufm_telemetry_arguments: "{{ _ufm_telemetry_usual | combine(_ufm_telemetry_options, _ufm_telemetry_call) }}"

# For the names of the steps that may load an image.
_ufm_telemetry_load_limit: >-
  {{ '' if _ufm_telemetry_bringup_package else ' (a new image may take up to %s s to load)' % _ufm_telemetry_options.load_timeout | default(1800) }}

# This host's route, and those of all hosts that have come this far. Reading them all is costly, so only leaders do.
_ufm_telemetry_route: "{{ _ufm_telemetry_found.route }}"
_ufm_telemetry_routes: >-
  {{ ansible_play_batch | map('extract', hostvars, ['_ufm_telemetry_found', 'route']) | select('defined') | list }}
_ufm_telemetry_peers: "{{ _ufm_telemetry_routes | selectattr('utm_url', 'eq', _ufm_telemetry_route.utm_url) | list }}"
_ufm_telemetry_scrapes: >-
  {{ _ufm_telemetry_routes | selectattr('stack', 'eq', _ufm_telemetry_route.stack) | map(attribute='scrape') | list }}

# Even a skipped task costs a fork for each host. So an include that no host but the first can need sets run_once.
# Newer cores keep a task's first value of it, which would be wrong for a later batch.
_ufm_telemetry_may_skip: "{{ ansible_play_batch | length == ansible_play_hosts | length }}"

# After survey.yml: whether anything stands in the way, on any host.
_ufm_telemetry_troubled: "{{ (_ufm_telemetry_findings.table or _ufm_telemetry_findings.mixed_fabrics) is truthy }}"

# After leaders.yml: whether this host calls UTM, and what came of the last call that was made for it.
_ufm_telemetry_leader: "{{ _ufm_telemetry_leaders.utm_url[_ufm_telemetry_route.utm_url] }}"
_ufm_telemetry_leads: "{{ _ufm_telemetry_leader == inventory_hostname }}"
_ufm_telemetry_failure: "{{ hostvars[_ufm_telemetry_leader]._ufm_telemetry_utm_failure }}"

# After explain.yml: the end of a message.
_ufm_telemetry_because: "{{ ' On this host: ' ~ _ufm_telemetry_cause if _ufm_telemetry_cause | default('') else '' }}"

# After rollout.yml: its plan, and this host's part. The host that made it may have failed since.
_ufm_telemetry_plan: "{{ hostvars[_ufm_telemetry_planners[_ufm_telemetry_route.utm_url]]._ufm_telemetry_rollout }}"
_ufm_telemetry_work: "{{ _ufm_telemetry_plan.work[inventory_hostname] | default({}) }}"
