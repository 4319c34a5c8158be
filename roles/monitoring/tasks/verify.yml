---
- name: Wait for fresh samples for up to {{ lookup('aifabric.telemetry._setting', 'monitoring_verify_timeout') ~ ' s' }}
  aifabric.telemetry._monitoring:
    step: verify
  tags: verify
