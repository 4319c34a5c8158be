---
# Ansible works a name out in its main process, so what this one unsets stays unset for the whole run.
- name: Leave blank answers unset ({{ query('aifabric.telemetry.unset_blanks', keep=['telemetry_purge_data']) | join(', ') or 'none' }})
  ansible.builtin.debug:
    msg: The inventory's values, or else the defaults, apply.
    verbosity: 1
