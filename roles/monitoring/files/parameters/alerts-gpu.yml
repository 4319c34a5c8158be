---
gpu_slowdown_for:
  default: 5m
  kind: duration
  min: 0s
  max: 24h
  description: How long a thermal, power-brake or hardware slowdown must last before the alert fires.
  source: ours
gpu_lost_for:
  default: 5m
  kind: duration
  min: 0s
  max: 1h
  description: How long a node must report too few GPUs before the alert fires.
  source: ours
gpu_lost_window:
  default: 6h
  kind: duration
  min: 2h
  max: 48h
  description: How long a node's highest GPU count is remembered, and so how long a lost GPU alerts.
  source: ours
