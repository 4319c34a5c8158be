---
# DPUs are registered in Netris and their VFs attached. A VF moves, and its traffic counts for the new tenant.
scenario:
  test_sequence:
    - verify
