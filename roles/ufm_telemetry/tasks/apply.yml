---
- name: Require a readable UTM
  ansible.builtin.import_tasks: require_utm.yml

- name: Owe
  ansible.builtin.import_tasks: owe.yml

- name: Apply
  ansible.builtin.import_tasks: call.yml
  vars:
    _ufm_telemetry_step: Start the instances, and wait for samples for up to {{ _ufm_telemetry_wait_timeout }} s{{ _ufm_telemetry_load_limit }}
    _telemetry_image_action: "{{ _ufm_telemetry_found.image.action | default('') }}"
    _ufm_telemetry_call:
      instances: "{{ ufm_telemetry_instances }}"
  when: not _ufm_telemetry_route.ready
