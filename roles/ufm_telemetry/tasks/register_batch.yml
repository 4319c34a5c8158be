---
- name: Tell UTM
  ansible.builtin.import_tasks: tell_utm.yml
  vars:
    _ufm_telemetry_step: Tell UTM
  when: _ufm_telemetry_leads

- name: Tell Prometheus
  ansible.builtin.include_role:
    name: aifabric.telemetry.monitoring
    tasks_from: register
  vars:
    monitoring_ti_hosts: "{{ _ufm_telemetry_ti_hosts }}"
  when: inventory_hostname in _ufm_telemetry_leaders.stack
