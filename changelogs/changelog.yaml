---
ancestor: null
releases:
  0.1.0:
    release_date: "2026-12-25"
    changes:
      release_summary: UFM Telemetry instances, UTM, DTS and kube-prometheus-stack from one inventory.
