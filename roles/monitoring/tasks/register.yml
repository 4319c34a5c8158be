---
- name: Register TIs from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_content: "{{ _monitoring_content_defaults }}"
  block:
    - name: Update the TI targets, and wait for Prometheus to load them for up to {{ _monitoring_wait_timeout ~ ' s' }}
      aifabric.telemetry.monitoring_content:
        ti_hosts: "{{ _monitoring_ti_hosts }}"
        ti_scrape_interval: "{{ monitoring_ti_scrape_interval | aifabric.telemetry.answer('monitoring_ti_scrape_interval', 'int', omit) }}"
        ti_scrape_timeout: "{{ monitoring_ti_scrape_timeout | aifabric.telemetry.answer('monitoring_ti_scrape_timeout', 'int', omit) }}"
        ti_metrics_path: "{{ monitoring_ti_metrics_path | aifabric.telemetry.answer('monitoring_ti_metrics_path', 'text', omit) }}"
        wait_timeout: "{{ _monitoring_wait_timeout }}"
      register: _monitoring_registered

# A run that retires hosts registers twice.
- name: Note the change for the closing summary
  ansible.builtin.set_fact:
    _monitoring_targets_changed:
      changed: true
  when: _monitoring_registered is changed  # noqa: no-handler
