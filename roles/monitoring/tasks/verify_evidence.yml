---
# For the role health, which puts the question and judges the result.
- name: Ask from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_info: "{{ _monitoring_info_defaults }}"
  block:
    - name: >-
        Read Prometheus's targets, rules and
        {{ 'alerts' ~ (', and wait for first samples and evaluations for up to %s s' % _monitoring_patience if _monitoring_patience | float else '') }}
      aifabric.telemetry.monitoring_info:
        diagnose: true
        expected_tis: "{{ _monitoring_question.tis }}"
        expected_dpus: "{{ _monitoring_question.dpus }}"
        hosts: "{{ _monitoring_question.hosts }}"
        hosts_only: "{{ _monitoring_question.hosts_only }}"
        exporters: >-
          {{ hostvars[_monitoring_source].monitoring_exporters | default(none)
          | aifabric.telemetry.answer('monitoring_exporters', 'list', _monitoring_exporters, choices=_monitoring_known_exporters + ['none'])
          | reject('eq', 'none') | list if _monitoring_source != inventory_hostname else _monitoring_exporters }}
        # A slice that lacks the stack's own host cannot see which rules were chosen there.
        expected_rule_groups: >-
          {{ ['aifabric-*'] if _monitoring_is_unseen and _monitoring_bundle.rules
          else _monitoring_bundle.rules.values() | flatten | map(attribute='name') | list }}
        range_queries: "{{ _monitoring_plots }}"
        max_age: "{{ _monitoring_max_age }}"
        wait_timeout: "{{ _monitoring_patience }}"
      vars:
        _monitoring_is_unseen: "{{ (_monitoring_cluster or inventory_hostname) not in hostvars }}"
      register: _monitoring_health
      failed_when: false
      ignore_errors: true

- name: Note which Prometheus that was
  ansible.builtin.set_fact:
    _monitoring_asked:
      namespace: "{{ '' if _monitoring_endpoint.url else (_monitoring_prometheus or _monitoring_namespace) | split('/') | first }}"
      srv: "{{ hostvars[_monitoring_source].monitoring_dts_discovery | default(_monitoring_dts_discovery) == 'srv' }}"
