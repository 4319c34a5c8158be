---
- name: Write the rules, dashboards and scrape jobs
  aifabric.telemetry._monitoring:
    step: export
  tags: monitoring
