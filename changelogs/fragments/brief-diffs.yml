---
minor_changes:
  - >-
    monitoring_stack, monitoring_content, monitoring_tenants, monitoring_export, dts_service - each diff is brief, and its
    header names the object. Shipped rules and dashboards are summed up by name, with the old and new value of a changed
    threshold. Your own rules show in full.
  - >-
    monitoring_stack - the release is read with ``helm history`` and ``helm get``.
