---
collector_fault_for:
  default: 10m
  kind: duration
  min: 0s
  max: 1d
  description: How long a DPU or TI is down, missing, stale or slow before it alerts. It outlasts a restart.
  source: ours
vanished_memory:
  default: 1h
  kind: duration
  min: 1m
  max: 6h
  description: How long a collector that left discovery is missed. Keep it above collector_fault_for.
  source: ours
stale_seconds:
  default: 300
  kind: number
  min: 1
  max: 300
  description: The age in seconds from which a collector's newest sample is stale. Prometheus looks back 300 s at most.
  source: ours
slow_sample_seconds:
  default: 180
  kind: number
  min: 1
  max: 300
  description: The age in seconds that samples may reach between sweeps. The default is three of a TI's sweeps.
  source: ours
slow_scrape_seconds:
  default: 8
  kind: number
  min: 0
  max: 3600
  description: Seconds that a scrape may take. Keep it below the scrape time-out.
  source: ours
