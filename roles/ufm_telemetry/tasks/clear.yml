---
- name: Record that nothing is owed to UTM
  aifabric.telemetry.ufm_telemetry_intents:
    data_root: "{{ _ufm_telemetry_root }}"
    intents: {}
  delegate_to: "{{ _ufm_telemetry_machine }}"
  diff: false
