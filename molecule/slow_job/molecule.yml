---
# A training job slows down on a degraded port: the dashboards show which pod, and its alert is delivered.
scenario:
  name: slow_job
