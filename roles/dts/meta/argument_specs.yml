---
argument_specs:
  main:
    short_description: Expose DTS without draining hosts, and list its DPUs
    description: Leaves the fact C(dts_targets), in the form that the C(dpu_targets) lookup returns.

  info:
    short_description: List the DPUs behind DTS, changing nothing
    description: Leaves the fact C(dts_targets), in the form that the C(dpu_targets) lookup returns.

  remove:
    short_description: Take back what the role added to DTS
    description: A port that someone else exposed stays. With no DPF or no DTS, nothing changes.

  # No entry point: Ansible would check these itself, and refuse a blank. See plugins/plugin_utils/settings.
  variables:
    short_description: The variables of all entry points
    description: Each may come as text, as from a survey. A blank or null means unset.
    options:
      dts_kubeconfig:
        description: >-
          The management cluster's kubeconfig, as a path or a mapping. If unset, C(telemetry_kubeconfig), and else the
          environment's.
        type: raw
      dts_context:
        description: The kubeconfig's context. By default C(telemetry_kube_context).
        type: str
      dts_auth:
        description: >-
          Any other authentication options of the Kubernetes modules, such as C(host) and C(api_key). Defaults to
          C(telemetry_kube_auth).
        type: dict
      dts_namespace:
        description: The namespace of DPF's objects.
        type: str
        default: dpf-operator-system
      dts_name:
        description: The service key, DPUServiceConfiguration or DPUService of DTS. If unset, every DTS, by its chart.
        type: str
      dts_wait_timeout:
        description: Seconds to wait for DPF. DNS is given as long, up to a minute.
        type: float
        default: 300
      dts_port:
        description: The port's number on the Service. If unset, the existing number, the chart's, or 9100.
        type: int
      dts_allow_node_effect:
        description: Let DPF apply its node effect, by default a drain, to every host.
        type: bool
        default: false
      dts_wait:
        description: Wait for DPF. If false, the node effect stays off until a later run sees the change applied.
        type: bool
        default: true
      dts_dns_host:
        description: A cluster node to make the SRV check from. It needs C(dig) or C(dnspython), and no kubeconfig.
        type: str
      dts_nameserver:
        description: The DNS server for the SRV check. Without O(dts_dns_host), the controller asks it.
        type: str
      dts_cluster_domain:
        description: The cluster's DNS domain.
        type: str
        default: cluster.local
