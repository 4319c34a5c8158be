---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: Registers BlueField DPUs in Netris, attaches their VFs to V-Nets, and tells Prometheus each VF's tenant.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
