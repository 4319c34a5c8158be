---
# Both lists are made first: a host that fails drops out of them.
- name: List the instances of this run
  ansible.builtin.set_fact:
    _ufm_telemetry_members: >-
      {{ _ufm_telemetry_routes | selectattr('utm_url', 'eq', _ufm_telemetry_found.route.utm_url) | map(attribute='members')
      | flatten | map('combine', {'state': _ufm_telemetry_state}) | list }}
    _ufm_telemetry_scrapes: >-
      {{ _ufm_telemetry_routes | selectattr('stack', 'eq', _ufm_telemetry_found.route.stack) | map(attribute='scrape')
      | map('combine', {'instances': []} if _ufm_telemetry_state == 'absent' else {}) | list }}

- name: Tell one service even if the other is down
  block:
    - name: Tell UTM
      ansible.builtin.include_role:
        name: aifabric.telemetry.utm
        tasks_from: members
      vars:
        utm_url: "{{ _ufm_telemetry_found.route.utm_url }}"
        utm_members: "{{ _ufm_telemetry_members }}"
      when: inventory_hostname in _ufm_telemetry_leaders.utm_url
  always:
    - name: Tell Prometheus
      ansible.builtin.include_role:
        name: aifabric.telemetry.monitoring
        tasks_from: register
      vars:
        monitoring_ti_hosts: "{{ _ufm_telemetry_scrapes }}"
      when: inventory_hostname in _ufm_telemetry_leaders.stack
