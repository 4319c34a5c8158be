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
# ansible-core 2.16 needs this to apply module_defaults where a task names its module by a variable.
plugin_routing:
  modules:
    ufm_telemetry_bringup:
      action_plugin: aifabric.telemetry.ufm_telemetry_bringup
    ufm_telemetry_instances:
      action_plugin: aifabric.telemetry.ufm_telemetry_instances
