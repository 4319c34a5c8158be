---
# Contacts no host: any host of the run can say where UTM and Prometheus are.
- name: Keep this host's plan for the closing summary
  ansible.builtin.set_fact:
    _ufm_telemetry_found_earlier: "{{ _ufm_telemetry_found | default({}) }}"

- name: Find UTM and Prometheus
  aifabric.telemetry.ufm_telemetry_route:
    instances: []
  register: _ufm_telemetry_found

- name: Deregister the retired hosts
  ansible.builtin.import_tasks: register.yml
  vars:
    _ufm_telemetry_members: []
    _ufm_telemetry_leaving: >-
      {{ groups['all'] | select('match', '(?i)(' ~ ufm_telemetry_leaving_hosts | map('regex_escape') | join('|') ~ ')$') | list }}
    _ufm_telemetry_known: "{{ _ufm_telemetry_leaving | map('extract', hostvars) | list }}"
    _ufm_telemetry_addresses: >-
      {{ _ufm_telemetry_known | map(attribute='ufm_telemetry_address', default='') | select | list
      + _ufm_telemetry_known | map(attribute='ansible_host', default='') | select | list }}
    # A replacement may have taken over a retired host's address.
    _ufm_telemetry_in_use: "{{ _ufm_telemetry_routes | rejectattr('host', 'in', _ufm_telemetry_leaving) | map(attribute='address') | list }}"
    _ufm_telemetry_members_options:
      absent_hosts: "{{ (ufm_telemetry_leaving_hosts + _ufm_telemetry_addresses) | difference(_ufm_telemetry_in_use) }}"
    _ufm_telemetry_ti_hosts: "{{ dict(ufm_telemetry_leaving_hosts | product([[]])) | dict2items('host', 'instances') }}"

- name: Require that UTM has let them go
  ansible.builtin.import_tasks: require_utm.yml

- name: Note the names that match nothing, for the closing summary
  ansible.builtin.set_fact:
    _ufm_telemetry_unmatched: >-
      {{ ufm_telemetry_leaving_hosts | aifabric.telemetry.ti_unmatched(groups['all']
      + _ufm_telemetry_leaders.utm_url.values() | map('extract', hostvars) | map(attribute='_utm_result.matched_hosts', default=[]) | flatten
      + _ufm_telemetry_leaders.stack | map('extract', hostvars) | map(attribute='_monitoring_registered.removed_ti_hosts', default=[]) | flatten) }}
  run_once: true  # noqa: run-once[task]

- name: Keep these hosts from being chosen as leaders later
  ansible.builtin.set_fact:
    _ufm_telemetry_found: {}
  run_once: true  # noqa: run-once[task]
