---
- name: Tell Prometheus whose each VF is, and wait for up to {{ lookup('aifabric.telemetry._setting', 'monitoring_wait_timeout') ~ ' s' }}
  aifabric.telemetry._monitoring:
    step: publish_tenants
  tags: monitoring
