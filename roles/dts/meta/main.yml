---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: Exposes the DOCA Telemetry Service of a DPF cluster, without draining hosts, and lists its DPUs.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
