---
- name: Put the instances' new version on the host
  aifabric.telemetry._ti_host:
    step: stage
  delegate_to: "{{ lookup('aifabric.telemetry._run', 'stand_in') or omit }}"
  tags: ufm_telemetry
