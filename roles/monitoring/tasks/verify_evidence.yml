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
        # The rules are the business of the run that has the stack's own host.
        expected_rule_groups: >-
          {{ _monitoring_bundle.rules.values() | flatten | map(attribute='name') | list if 'monitoring_clusters' in group_names else [] }}
        range_queries: "{{ _monitoring_plots }}"
        max_age: "{{ _monitoring_max_age }}"
        wait_timeout: "{{ _monitoring_patience }}"
      register: _monitoring_health
      failed_when: false
      ignore_errors: true

- name: Note which Prometheus that was
  ansible.builtin.set_fact:
    _monitoring_asked:
      namespace: "{{ '' if _monitoring_endpoint.url else (monitoring_prometheus or monitoring_namespace) | split('/') | first }}"
      srv: "{{ hostvars[_monitoring_source].monitoring_dts_discovery | default(_monitoring_dts_discovery) == 'srv' }}"
