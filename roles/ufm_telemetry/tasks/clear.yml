---
- name: Record that UTM has what it was owed
  aifabric.telemetry.ufm_telemetry_intents:
    data_root: "{{ _ufm_telemetry_root }}"
    intents: "{{ _ufm_telemetry_still_owed | default({}) }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  diff: false
