---
# Reads the instances in _ufm_telemetry_verified, and never fails.
- name: Look at each instance's HCA, container and port
  aifabric.telemetry.ufm_telemetry_info:
    instances: "{{ _ufm_telemetry_verified }}"
    bringup: "{{ _ufm_telemetry_bringup_package is truthy }}"
    docker_host: "{{ ufm_telemetry_options.docker_host | default(_ufm_telemetry_engine) }}"
    data_root: "{{ ufm_telemetry_options.data_root | default(_ufm_telemetry_root) }}"
    sysfs_root: "{{ ufm_telemetry_options.sysfs_root | default(omit) }}"
    timeout: "{{ ufm_telemetry_options.timeout | default(10) }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  when: _ufm_telemetry_verified is truthy
  register: _ufm_telemetry_health
  failed_when: false
  ignore_errors: true
  ignore_unreachable: true
