---
# For a play that changes other things before the stack, such as DTS. A refusal ends it for all hosts.
- name: Refuse settings that the cluster's own Prometheus could not take
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_stack: "{{ _monitoring_stack_defaults | combine(_monitoring_settings) }}"
  aifabric.telemetry.monitoring_stack:
    validate_only: true
  any_errors_fatal: true
  when: _monitoring_settings | length > 0
