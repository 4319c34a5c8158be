---
# Shared by all scenarios. Each runs inside a lab of its own: tests/lab/lab run -- molecule test -s NAME
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  playbooks:
    prepare: ../prepare.yml
  executor:
    args:
      ansible_playbook:
        - --inventory=${LAB_DIR}/inventory
verifier:
  name: testinfra
