---
- name: Take back what was added to DTS, and wait for DPF for up to {{ lookup('aifabric.telemetry._setting', 'dts_wait_timeout') ~ ' s' }}
  aifabric.telemetry._dts:
    step: withdraw
  tags: dts
