---
- name: Remove the scrape jobs, rules and dashboards
  aifabric.telemetry._monitoring:
    step: remove_content
  tags: monitoring

- name: Remove the stack, and wait for Helm for up to {{ lookup('aifabric.telemetry._setting', 'monitoring_helm_timeout') ~ ' s' }}
  aifabric.telemetry._monitoring:
    step: remove_stack
  tags: monitoring
