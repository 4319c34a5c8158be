---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: Runs UFM Telemetry Manager standalone, and manages its members.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
