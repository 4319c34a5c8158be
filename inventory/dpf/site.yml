---
# A DPF cluster with no InfiniBand. Each placeholder stands for the cluster; its work is done on the controller.
all:
  vars:
    telemetry_kubeconfig: ~/.kube/config
  children:
    dpf_clusters:
      hosts:
        dpf:
          ansible_connection: local
    monitoring_clusters:
      hosts:
        monitoring:
          ansible_connection: local
          monitoring_storage_class: local-path
