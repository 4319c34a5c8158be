---
galaxy_info:
  author: The aifabric.telemetry maintainers
  description: kube-prometheus-stack, scraping DPUs and UFM telemetry instances
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
