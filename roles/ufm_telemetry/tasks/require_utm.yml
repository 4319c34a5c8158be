---
- name: Stop where UTM has not done as asked
  ansible.builtin.fail:
    msg: "{{ _ufm_telemetry_failure.msg }}{{ _ufm_telemetry_because }}"
  when:
    - _ufm_telemetry_failure is truthy
    - not _ufm_telemetry_route.members or _ufm_telemetry_route.members | map(attribute='url') is not subset(_ufm_telemetry_failure.settled)
