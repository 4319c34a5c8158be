---
# For a play that reads the collection's variables before one of its playbooks. main.yml says how the name does that.
- name: Let the inventory show through blank extra variables{{ lookup('aifabric.telemetry._run', 'unset_blanks') }}
  ansible.builtin.debug:
    msg: The inventory's values, or else the defaults, apply.
    verbosity: 1
  tags: always
