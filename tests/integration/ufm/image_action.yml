---
- name: Deploy from an archive that only the controller has
  hosts: gpu01,gpu02
  gather_facts: false
  become: true
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances:
      image: "{{ archive }}"
      instances: [{port: 8123}]
      settings: "{{ settings }}"
      ulimits: "{{ ulimits }}"
      install_packages: true
  tasks:
    - name: Forecast
      aifabric.telemetry.ufm_telemetry_instances:
      check_mode: true

    - name: Deploy
      aifabric.telemetry.ufm_telemetry_instances:

    - name: Repeat on the other host
      aifabric.telemetry.ufm_telemetry_instances:
      delegate_to: "{{ other }}"

- name: Fail with a cause
  hosts: gpu01
  gather_facts: false
  tasks:
    - name: Name a missing archive
      aifabric.telemetry.utm_server:
        image: missing.tgz
      register: missing
      failed_when: "'is not on the controller' not in missing.msg"
