---
minor_changes:
  - The playbook ``netris_dpus`` and the role ``netris_dpu`` register BlueField DPUs in Netris and attach their VFs to V-Nets.
  - The playbooks ``site`` and ``verify`` cover the group ``netris_controllers``.
  - New for Netris are the modules ``netris_server_dpus``, ``netris_vnet_ports`` and ``netris_dpu_info``, the inventory
    plugin ``netris`` and the filter ``netris_vf_names``.
  - The monitoring role's entry ``tenants`` and the module ``monitoring_tenants`` publish each VF's tenant. Rules and the
    DPU dashboard show throughput and drops by tenant and V-Net.
