---
dts_kubeconfig: "{{ telemetry_kubeconfig | default('') }}"
dts_context: "{{ telemetry_kube_context | default('') }}"
dts_auth: "{{ telemetry_kube_auth | default({}) }}"
dts_namespace: dpf-operator-system
dts_name: ""
dts_port: ""
dts_allow_node_effect: false
dts_wait: true
dts_wait_timeout: 300
dts_dns_host: ""
dts_nameserver: ""
dts_cluster_domain: cluster.local
