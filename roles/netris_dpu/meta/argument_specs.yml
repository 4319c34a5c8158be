---
argument_specs:
  main:
    short_description: Register DPUs in Netris, attach their VFs to V-Nets, and tell Prometheus each VF's tenant
    description: The DPUs and the V-Nets are both planned before the first write. The servers and V-Nets must exist.

  verify:
    short_description: Fail unless Netris finds the DPUs healthy, changing nothing
    description: Covers the servers in C(netris_dpu_servers), or all that have DPUs if it is empty.

  # No entry point: Ansible would check these itself, and refuse a blank. See plugins/plugin_utils/settings.
  variables:
    short_description: The variables of all entry points
    description: Each may come as text, as from a survey. A blank or null means unset.
    options:
      netris_dpu_url:
        description: The controller's address. If unset, E(NETRIS_ADDRESS).
        type: str
      netris_dpu_username:
        description: The user who logs in. If unset, E(NETRIS_LOGIN).
        type: str
      netris_dpu_password:
        description: That user's password. If unset, E(NETRIS_PASSWORD).
        type: str
        no_log: true
      netris_dpu_ca_cert:
        description: The file of the CA that signed the controller's certificate. If unset, E(NETRIS_CA_CERT).
        type: str
      netris_dpu_validate_certs:
        description: Whether to verify the controller's certificate.
        type: bool
        default: true
      netris_dpu_use_proxy:
        description: Whether to go through the proxy in E(https_proxy).
        type: bool
        default: false
      netris_dpu_request_timeout:
        description: Seconds for one request.
        type: float
        default: 60
      netris_dpu_servers:
        description: >-
          Servers and their DPUs, as C(servers) of M(aifabric.telemetry.netris_server_dpus). Other servers and DPUs are
          left alone.
        type: list
        elements: dict
        default: []
      netris_dpu_port_map_types:
        description: C(port_map_types) of M(aifabric.telemetry.netris_server_dpus), for a controller's first DPU.
        type: dict
        default: {}
      netris_dpu_allow_vf_loss:
        description: Permit removing a DPU, which destroys its VFs and their V-Net memberships.
        type: bool
        default: false
      netris_dpu_allow_server_recreation:
        description: >-
          Permit changing port mappings or a VF count. That deletes the server, and stops all of its traffic.
        type: bool
        default: false
      netris_dpu_backup_dir:
        description: Where a server is kept while it is being recreated. In AWX, a folder that outlasts the job.
        type: str
        default: ~/.ansible/netris
      netris_dpu_vnets:
        description: V-Nets and their members, as C(vnets) of M(aifabric.telemetry.netris_vnet_ports).
        type: list
        elements: dict
        default: []
      netris_dpu_move:
        description: Take a port out of any V-Net that stands in the way. Without it, such a port is refused.
        type: bool
        default: false
      netris_dpu_allow_label_pinning:
        description: Permit writing the ports of a V-Net with labels, which may make what they select direct members.
        type: bool
        default: false
      netris_dpu_require_heartbeat:
        description: >-
          Attach a VF only once its DPU's heartbeat is OK. Set it to V(false) if the user cannot see heartbeats.
        type: bool
        default: true
      netris_dpu_wait_timeout:
        description: Seconds to wait for the agents of the DPUs whose VFs are to be attached.
        type: float
        default: 300
      netris_dpu_publish_tenants:
        description: Tell Prometheus each VF's tenant and V-Net, if the inventory describes a monitoring stack.
        type: bool
        default: true
