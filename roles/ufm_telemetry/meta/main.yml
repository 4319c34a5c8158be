---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: Runs UFM Telemetry instances in managed mode, and registers them with UTM and Prometheus.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
