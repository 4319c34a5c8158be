---
- name: Deploy to an x86 host and a DPU
  hosts: gpu01,gpu02
  gather_facts: false
  module_defaults:
    aifabric.telemetry.ufm_telemetry_instances:
      image: {x86_64: "{{ x86_archive }}", aarch64: "{{ arm_archive }}"}
      instances: [{port: 8123}]
      ulimits: "{{ ulimits }}"
  tasks:
    - name: Ask for the port of DTS, with an Arm archive that does not exist or is not for Arm
      aifabric.telemetry.ufm_telemetry_instances:
        image: {amd64: "{{ x86_archive }}", arm64: "{{ x86_archive if dpu else 'missing.tgz' }}"}
        instances: [{port: 9100}]
      check_mode: "{{ not dpu }}"
      register: asked
      failed_when: (asked.faults | default([]) | length) != (2 if dpu else 0)

    - name: Deploy with no room for the copy
      aifabric.telemetry.ufm_telemetry_instances:
      vars:
        ansible_remote_tmp: ~/small/tmp
      when: not dpu
      register: refused
      failed_when: "'MB in /root/small/tmp' not in refused.msg"

    - name: Deploy
      aifabric.telemetry.ufm_telemetry_instances:
