---
- name: Stage
  ansible.builtin.import_tasks: call.yml
  vars:
    _ufm_telemetry_step: Put the new version on the host{{ _ufm_telemetry_load_limit }}
    _telemetry_image_action: "{{ _ufm_telemetry_found.image.action | default('') }}"
    _ufm_telemetry_call:
      instances: "{{ ufm_telemetry_instances }}"
      state: staged
  when: not ansible_check_mode and not _ufm_telemetry_route.ready
