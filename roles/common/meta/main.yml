---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: Takes hosts from a hostlist, and lists the variables that the playbooks themselves read.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
