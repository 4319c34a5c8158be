---
- name: Check the thresholds, labels, exporters and chosen parts
  ansible.builtin.debug:
    msg: >-
      Rule files: {{ _monitoring_bundle.rules | length }}. Dashboards: {{ _monitoring_bundle.dashboards | length }}.
      Exporters: {{ _monitoring_exporters | join(', ') or 'none' }}.
