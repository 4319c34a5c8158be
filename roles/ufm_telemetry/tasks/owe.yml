---
- name: Record the states that this run owes to UTM
  aifabric.telemetry.ufm_telemetry_intents:
    data_root: "{{ _ufm_telemetry_root }}"
    intents: "{{ _ufm_telemetry_work.intents }}"
  delegate_to: "{{ _ufm_telemetry_machine }}"
  diff: false
  when: _ufm_telemetry_work.intents | default({}) not in [{}, _ufm_telemetry_route.intents]
