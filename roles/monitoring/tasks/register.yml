---
- name: Update the TI targets, and wait for up to {{ lookup('aifabric.telemetry._setting', 'monitoring_wait_timeout') ~ ' s' }}
  aifabric.telemetry._monitoring:
    step: register
  tags: monitoring
