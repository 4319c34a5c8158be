---
- name: Choose leaders
  ansible.builtin.import_tasks: leaders.yml

- name: Tell UTM and Prometheus
  ansible.builtin.include_tasks: register_batch.yml
  when: _ufm_telemetry_leads or inventory_hostname in _ufm_telemetry_leaders.stack
