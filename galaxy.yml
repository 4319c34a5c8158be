---
namespace: aifabric
name: telemetry
version: 0.1.0
readme: README.md
authors:
  - The aifabric.telemetry maintainers
description: Fabric telemetry for GPU clusters, from UFM Telemetry and BlueField DPUs to Prometheus.
license:
  - GPL-3.0-or-later
tags:
  - monitoring
  - networking
  - infiniband
  - kubernetes
  - prometheus
dependencies: {}
repository: ""
build_ignore:
  - ".*"
  - "*.tar.gz"
  - Makefile
  - build
  - content
  - molecule
  - pyproject.toml
  - tests
