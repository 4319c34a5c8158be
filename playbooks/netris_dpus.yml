---
# DPUs in Netris, the V-Nets of their VFs, and each VF's tenant in Prometheus.
- name: Prepare
  ansible.builtin.import_playbook: internal/prepare.yml
  vars:
    _telemetry_playbook: netris_dpus

- name: Deploy DPUs in Netris
  hosts: ~^netris_controllers$
  gather_facts: false
  vars:
    _telemetry_playbook: netris_dpus
  tasks:
    - name: Deploy
      block:
        - name: Describe the DPUs in Netris
          ansible.builtin.import_role:
            name: aifabric.telemetry.netris_dpu
            rolespec_validate: false
      always:
        - name: What changed, and where to look
          aifabric.telemetry._playbook:
            step: close
          run_once: true  # noqa: run-once[task]
          tags: always
