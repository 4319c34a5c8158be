---
requires_ansible: ">=2.16.0"
action_groups:
  k8s:
    - dts_info
    - dts_service
    - monitoring_content
    - monitoring_info
    - monitoring_stack
    - monitoring_tenants
  netris:
    - netris_dpu_info
    - netris_server_dpus
    - netris_vnet_ports
  utm:
    - utm_info
    - utm_members
