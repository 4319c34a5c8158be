---
# An operator takes an empty site to metrics in Prometheus, lives with it, and removes it.
ansible:
  env:
    ANSIBLE_LOG_PATH: ${LAB_DIR}/converge.log
verifier:
  env:
    ANSIBLE_LOG_PATH: /dev/null
scenario:
  test_sequence:
    - verify before
    - converge
    - verify converged
    - idempotence
    - verify later
