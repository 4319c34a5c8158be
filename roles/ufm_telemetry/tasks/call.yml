---
# Each call of the TI module after the survey. _ufm_telemetry_call has this step's options. A step that judges the result itself
# sets _ufm_telemetry_judged, and one that only reads sets _ufm_telemetry_reading.
# The closing summary reads the last result, which an imported step overwrites even when it is skipped.
- name: "{{ _ufm_telemetry_step }}"
  action: "{{ _ufm_telemetry_module }}"
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances: "{{ _ufm_telemetry_arguments }}"
    aifabric.telemetry.ufm_telemetry_bringup: "{{ _ufm_telemetry_arguments }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  check_mode: "{{ ansible_check_mode or _ufm_telemetry_reading is defined }}"
  register: _ufm_telemetry_result
  changed_when: _ufm_telemetry_result.changed | default(false) and (ansible_check_mode or _ufm_telemetry_reading is undefined)
  failed_when: _ufm_telemetry_result.failed | default(false) and _ufm_telemetry_judged is undefined
