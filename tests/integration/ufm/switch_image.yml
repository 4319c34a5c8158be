---
- name: Run UTM from two archives that only the controller has
  hosts: gpu01
  gather_facts: false
  become: true
  module_defaults:
    aifabric.telemetry.utm_server:
      image: "{{ image }}"
      switch_image: "{{ switch_image }}"
      wait_timeout: 60
  tasks:
    - name: Deploy
      aifabric.telemetry.utm_server:

    - name: Repeat
      aifabric.telemetry.utm_server:
