---
- name: Leave blank answers unset
  ansible.builtin.import_tasks: blanks.yml

# Ansible works a name out in its main process. So this one loads our filters, and Ansible's filters and tests, once
# for the whole run. Otherwise each fork would load them anew, which makes a skipped task several times as costly.
- name: Take hosts from the {{ 'hostlist' if _common_has_hostlist is truthy else 'inventory' }}
  ansible.builtin.include_tasks: hostlist.yml
  when: _common_has_hostlist
