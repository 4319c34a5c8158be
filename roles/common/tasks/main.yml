---
# Ansible works a name out in its main process, so what this one unsets stays unset for the whole run.
- name: Leave blank answers unset ({{ query('aifabric.telemetry.unset_blanks') | join(', ') or 'none' }})
  ansible.builtin.debug:
    msg: The inventory's values, or else the defaults, apply.
    verbosity: 1

# Likewise, this name loads our filters, and Ansible's filters and tests, once for the whole run.
# Otherwise each fork would load them anew, which makes a skipped task several times as costly.
- name: Take hosts from the {{ 'hostlist' if _common_has_hostlist is truthy else 'inventory' }}
  ansible.builtin.include_tasks: hostlist.yml
  when: _common_has_hostlist
