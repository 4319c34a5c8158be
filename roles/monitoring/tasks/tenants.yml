---
- name: Publish the tenants from the controller
  delegate_to: localhost
  vars:
    ansible_connection: local
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/aifabric.telemetry.k8s: "{{ _monitoring_login }}"
    aifabric.telemetry.monitoring_tenants: "{{ _monitoring_content_defaults }}"
  block:
    - name: Find the DPUs of DTS
      aifabric.telemetry.dts_info:
        namespace: "{{ _monitoring_dts_place.namespace }}"
        name: "{{ _monitoring_dts_place.name | default(omit, true) }}"
        allow_missing: true
      register: _monitoring_dts

    - name: Tell Prometheus whose each VF is, and wait for it to load that for up to {{ _monitoring_wait_timeout ~ ' s' }}
      aifabric.telemetry.monitoring_tenants:
        source: "{{ monitoring_tenant_source | aifabric.telemetry.answer('monitoring_tenant_source', 'text', inventory_hostname) }}"
        vfs: "{{ monitoring_tenant_vfs }}"
        dpus: "{{ _monitoring_dts.dpus }}"
        interval: "{{ _monitoring_tenant_interval }}"
        wait_timeout: "{{ _monitoring_wait_timeout }}"
      register: _monitoring_tenants
