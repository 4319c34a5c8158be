---
# A training job slows down on a degraded port: the dashboards show which pod, and its alert is delivered.
scenario:
  test_sequence:
    - prepare
    - converge
    - idempotence
    - verify
