---
breaking_changes:
  - A new export is written for Prometheus 3. For Prometheus 2, set ``monitoring_export_prometheus_version=2`` once. A folder that is
    there keeps its version, so set ``3`` once when its Prometheus is upgraded.
  - An export keeps what the folder has for each variable or option that is unset. To remove static targets, thresholds, alert labels, or
    your own rules or dashboards, set the variable to ``{}``. To get all content again, set ``monitoring_content=rules,alerts,dashboards``.
  - The DCGM field list no longer has ``DCGM_FI_DEV_CLOCK_THROTTLE_REASONS``, at which dcgm-exporter 4.7.1 to 4.8.1 and 4.9 do not start.
    Give exporters the new ``dcgm-metrics.csv`` before you upgrade them, with its line ``DCGM_EXP_CLOCK_EVENTS_COUNT`` turned on from
    release 3.3.5. Queries of your own on the old field must move to that one.
minor_changes:
  - An export's ``.aifabric-export.json`` has format 2, which adds its ``settings``. The next export migrates one of format 1.
  - The GPU rules and dashboard read the names and units of dcgm-exporter 3.3 to 4.9, also mixed in one fleet.
  - The advice on DCGM's field list fits the exporter's release, and follows a list that its configuration file names.
  - The module monitoring_export returns ``prometheus_version``.
bugfixes:
  - An impossible DCGM sample no longer distorts a figure, wakes an idle GPU or raises an alert.
  - Prometheus and Grafana can read an export that was made under a strict umask. A warning names a folder that an earlier one left closed.
  - An export says when a retired host matches none of its TIs.
