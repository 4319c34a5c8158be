---
- name: Check the host and plan its instances
  aifabric.telemetry.ufm_telemetry_instances:
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances: "{{ _ufm_telemetry_deploy }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  check_mode: true
  register: _ufm_telemetry_plan
  changed_when: ansible_check_mode and _ufm_telemetry_plan.changed | default(false)

- name: Work out how UTM and Prometheus reach the instances
  aifabric.telemetry.ufm_telemetry_route:
    instances: "{{ _ufm_telemetry_plan.instances }}"
  register: _ufm_telemetry_found

- name: Start the instances and wait for samples
  aifabric.telemetry.ufm_telemetry_instances:
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances: "{{ _ufm_telemetry_deploy }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  when: not ansible_check_mode and not _ufm_telemetry_plan.ready

- name: Register the instances
  ansible.builtin.import_tasks: register.yml
  vars:
    _ufm_telemetry_state: present
