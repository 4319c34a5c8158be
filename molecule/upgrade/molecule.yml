---
# New images roll over a running fabric, go wrong, and are interrupted.
scenario:
  test_sequence:
    - prepare
    - converge
    - idempotence
    - verify
