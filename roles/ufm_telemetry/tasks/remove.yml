---
- name: Find the instances to remove
  aifabric.telemetry.ufm_telemetry_instances:
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances: "{{ _ufm_telemetry_removal }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  check_mode: true
  register: _ufm_telemetry_plan
  changed_when: ansible_check_mode and _ufm_telemetry_plan.changed | default(false)

- name: Work out how UTM and Prometheus know the instances
  aifabric.telemetry.ufm_telemetry_route:
    instances: "{{ _ufm_telemetry_plan.instances + ufm_telemetry_instances | default([]) }}"
  register: _ufm_telemetry_found

# First, so that UTM hands their ports to other instances, and an interrupted run still finds them.
- name: Deregister the instances
  ansible.builtin.import_tasks: register.yml
  vars:
    _ufm_telemetry_state: absent

- name: Remove the instances
  aifabric.telemetry.ufm_telemetry_instances:
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances: "{{ _ufm_telemetry_removal }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  when:
    - not ansible_check_mode and not _ufm_telemetry_plan.ready
    # A leader that failed has left its hosts registered.
    - (_ufm_telemetry_leaders.utm_url + _ufm_telemetry_leaders.stack) is subset(ansible_play_hosts)
