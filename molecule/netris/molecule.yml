---
# DPUs are registered in Netris and their VFs attached. A VF moves, and its traffic counts for the new tenant.
# The tests steer the stand-in for Netris in their own process, so the converge step deploys the cluster's parts.
scenario:
  test_sequence:
    - verify before
    - prepare
    - converge
    - idempotence
    - verify
