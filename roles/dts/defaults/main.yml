---
# meta/argument_specs.yml describes each, and lists those that have no default.
dts_namespace: dpf-operator-system
dts_wait_timeout: 300
dts_allow_node_effect: false
dts_wait: true
dts_cluster_domain: cluster.local
