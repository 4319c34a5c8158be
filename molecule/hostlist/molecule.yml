---
# An operator with InfiniBand, a hostlist, no inventory and no Kubernetes.
scenario:
  test_sequence:
    - verify
