---
argument_specs:
  info:
    short_description: List the DPUs behind DTS, changing nothing
    description: Leaves the fact C(dts_targets), in the form that the C(dpu_targets) lookup returns.
    options:
      <<: &cluster
        dts_kubeconfig:
          description:
            - The management cluster's kubeconfig, as a path or a mapping.
            - If empty, C(telemetry_kubeconfig), and else the environment's.
          type: raw
        dts_context:
          description: The kubeconfig's context.
          type: raw
          default: "{{ telemetry_kube_context | default('') }}"
        dts_auth:
          description:
            - Any other authentication options of the Kubernetes modules, such as C(host) and C(api_key).
            - Defaults to C(telemetry_kube_auth).
          type: raw
        dts_namespace:
          description: The namespace of DPF's objects.
          type: raw
          default: dpf-operator-system
        dts_name:
          description: The service key, DPUServiceConfiguration or DPUService of DTS. If empty, every DTS, by its chart.
          type: raw
          default: ""
        dts_wait_timeout:
          description: Seconds to wait for DPF. DNS is given as long, up to a minute.
          type: raw
          default: 300
      dts_dns_host: &dns_host
        description: A cluster node to make the SRV check from. It needs C(dig) or C(dnspython), and no kubeconfig.
        type: raw
        default: ""
      dts_nameserver: &nameserver
        description: The DNS server for the SRV check. Without O(dts_dns_host), the controller asks it.
        type: raw
        default: ""
      dts_cluster_domain: &cluster_domain
        description: The cluster's DNS domain.
        type: raw
        default: cluster.local
  remove:
    short_description: Take back what the role added to DTS
    description: A port that someone else exposed stays. With no DPF or no DTS, nothing changes.
    options: &change
      <<: *cluster
      dts_port:
        description: The port's number on the Service. If empty, the existing number, the chart's, or 9100.
        type: raw
        default: ""
      dts_allow_node_effect:
        description: Let DPF apply its node effect, by default a drain, to every host.
        type: raw
        default: false
      dts_wait:
        description: Wait for DPF. If false, the node effect stays off until a later run sees the change applied.
        type: raw
        default: true
  main:
    short_description: Expose DTS without draining hosts, and list its DPUs
    description: Leaves the fact C(dts_targets), in the form that the C(dpu_targets) lookup returns.
    options:
      <<: *change
      dts_dns_host: *dns_host
      dts_nameserver: *nameserver
      dts_cluster_domain: *cluster_domain
