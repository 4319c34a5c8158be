---
# An operator with InfiniBand, a hostlist, no inventory and no Kubernetes.
ansible:
  executor:
    args:
      ansible_playbook:
        - --extra-vars=@${LAB_DIR}/variables.json
scenario:
  test_sequence:
    - verify before
    - converge
    - idempotence
    - verify converged
    - verify
