---
gpu_idle_utilisation:
  default: 0.05
  kind: number
  min: 0.001
  max: 1
  description: An allocated GPU is idle while its utilisation (0 to 1) stays below this.
  source: ours
gpu_idle_window:
  default: 15m
  kind: duration
  min: 1m
  max: 6h
  description: How far back an allocated GPU must have been quiet to count as idle.
  source: ours
gpu_xid_hold:
  default: 15m
  kind: duration
  min: 1m
  max: 24h
  description: How long a new XID code counts as recent, and so how long its alert fires.
  source: ours
