---
- name: Work out how UTM and Prometheus know the instances
  aifabric.telemetry.ufm_telemetry_route:
    instances: "{{ ufm_telemetry_instances }}"
  register: _ufm_telemetry_found

- name: Choose leaders
  ansible.builtin.import_tasks: leaders.yml

- name: Find out which instances are paused
  ansible.builtin.include_tasks: verify_pauses.yml
  when: _ufm_telemetry_leads

- name: Read the instances directly, since no Prometheus is described
  ansible.builtin.include_tasks: verify_directly.yml
  when: _ufm_telemetry_route.prometheus == ''

- name: Ask Prometheus for the instances' samples
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
    tasks_from: verify
  vars:
    monitoring_expected_tis: >-
      {{ _ufm_telemetry_routes | selectattr('prometheus', 'eq', _ufm_telemetry_route.prometheus) | map(attribute='targets')
      | flatten | difference(_ufm_telemetry_leaders.utm_url.values() | map('extract', hostvars, '_ufm_telemetry_paused') | flatten) }}
  when: inventory_hostname in _ufm_telemetry_leaders.prometheus
