---
- name: Verify from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_info: "{{ _monitoring_info_defaults }}"
  block:
    - name: Wait for fresh samples in Prometheus for up to {{ _monitoring_verify_timeout ~ ' s' }}
      aifabric.telemetry.monitoring_info:
        expected_tis: "{{ monitoring_expected_tis | aifabric.telemetry.answer('monitoring_expected_tis', 'raw', []) }}"
        expected_dpus: "{{ monitoring_expected_dpus | aifabric.telemetry.answer('monitoring_expected_dpus', 'raw', []) }}"
        max_age: "{{ _monitoring_max_age }}"
        wait_timeout: "{{ _monitoring_verify_timeout }}"
      register: _monitoring_seen

- name: Show what Prometheus has fresh samples of
  ansible.builtin.debug:
    msg: >-
      Prometheus answers and scrapes {{ _monitoring_seen.targets | length }} targets.
      {%- for kind, names in [('TIs', _monitoring_seen.fresh_tis), ('DPUs', _monitoring_seen.fresh_dpus)] if names %}
      {{ kind }} with fresh samples ({{ names | length }}):
      {{ names[:20] | join(', ') }}{{ ' and more' if names | length > 20 else '' }}.
      {%- endfor %}
