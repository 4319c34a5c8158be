---
- name: Install the stack unless the cluster has one, and wait for up to {{ lookup('aifabric.telemetry._setting', 'monitoring_wait_timeout') ~ ' s' }}
  aifabric.telemetry._monitoring:
    step: install
  tags: monitoring

- name: Add scrape jobs, rules and dashboards, and wait for up to {{ lookup('aifabric.telemetry._setting', 'monitoring_wait_timeout') ~ ' s' }}
  aifabric.telemetry._monitoring:
    step: add_content
  tags: monitoring
