---
- name: Expose DTS and install monitoring
  ansible.builtin.import_playbook: aifabric.telemetry.dpu_monitoring

- name: Add the synthetic TI, which runs on no host, and a tenant
  hosts: monitoring_clusters
  gather_facts: false
  tasks:
    - name: Register the TI with Prometheus
      ansible.builtin.include_role:
        name: aifabric.telemetry.monitoring
        tasks_from: register

    - name: Give a VF of the first DPU a tenant
      ansible.builtin.include_role:
        name: aifabric.telemetry.monitoring
        tasks_from: tenants
      vars:
        monitoring_tenant_vfs:
          - {dpu: dpu1@worker1, management_address: 198.18.1.1, interface: pf0vf0, vnet: train, tenant: blue}
