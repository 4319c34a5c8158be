---
- name: Check the thresholds, labels and chosen parts
  ansible.builtin.debug:
    msg: "Rule files: {{ _monitoring_bundle.rules | length }}. Dashboards: {{ _monitoring_bundle.dashboards | length }}."

- name: Refuse unknown exporters
  ansible.builtin.fail:
    msg: >-
      monitoring_exporters names {{ _monitoring_exporters | difference(_monitoring_known_exporters) | join(', ') }}.
      Choose from {{ _monitoring_known_exporters | join(', ') }}, or none.
  when: _monitoring_exporters is not subset(_monitoring_known_exporters)
