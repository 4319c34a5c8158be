---
# The first play of every playbook. One host does the work, and a fault here ends the run.
- name: Read the inventory
  # No task can refuse a limit that matches no host: Ansible would run nothing, and exit 0.
  hosts: >-
    {{ 'all:localhost' if groups['all'] | length > 0 or ansible_limit | default('localhost') is search('localhost|127.0.0.1|@')
    else undef('With no inventory, the limit must name localhost, which reads the hostlist. Give --limit localhost,' ~ ansible_limit) }}
  gather_facts: false
  any_errors_fatal: true
  run_once: true  # noqa: run-once[play]
  vars:
    _part_names:
      ufm_telemetry: telemetry instances
      utm_hosts: the UTM server
      dpf_clusters: DTS
      monitoring_clusters: the monitoring stack
      netris_controllers: Netris
    _skipped: "{{ _telemetry_groups | reject('in', groups | dict2items | selectattr('value') | map(attribute='key') | list) | list }}"
  tasks:
    - name: Take hosts from the hostlist
      ansible.builtin.import_role:
        name: aifabric.telemetry.common
        rolespec_validate: false  # it takes any type, and each answer is checked where it is read

    - name: Refuse an inventory that is empty or only partly read
      ansible.builtin.fail:
        msg: >-
          {{ 'A source of the inventory was refused; the warning above names its faults. Correct it and run again.'
          if _telemetry_inventory_failed is defined else
          'The inventory has no hosts. Give one with -i, or a hostlist with -e telemetry_hostlist_file=PATH.' }}
      when: _telemetry_inventory_failed is defined or (groups['all'] | length == 0 and _telemetry_hosts_optional is undefined)

    - name: Refuse to pass with nothing to look at
      ansible.builtin.fail:
        msg: "UNKNOWN: nothing can be verified, since no host is in {{ _part_names | join(', ') }}. Check the names of the inventory's groups."
      when: _telemetry_part_required is defined and _skipped == _telemetry_groups and groups['utm_hosts'] | default([]) is falsy

    - name: Name the parts that the inventory does not describe
      ansible.builtin.debug:
        msg: >-
          Skipping {{ _skipped | map('extract', _part_names) | join(', ') }}: no host is in {{ _skipped | join(', ') }}.
      when: _skipped | length > 0
