---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: Follows each chain of the monitoring to its end, and reports the first broken link.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
