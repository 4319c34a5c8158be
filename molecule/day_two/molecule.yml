---
# The days after the first install: maintenance, growth, faulty and dead hosts, and taking over.
scenario:
  test_sequence:
    - prepare
    - converge
    - idempotence
    - verify
