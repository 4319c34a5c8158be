---
# InfiniBand, DPUs and the monitoring stack, with no internet access and ready for AWX job slices.
all:
  vars:
    ansible_become: true
    ufm_telemetry_image: /srv/images/ufm-telemetry.tar.gz
    utm_image: /srv/images/ufm-plugin-utm.tar.gz
    telemetry_kubeconfig: ~/.kube/config
    # A slice may hold neither UTM's host nor the placeholder, so every host is told where they are.
    utm_url: http://utm01:8888
    monitoring_cluster: monitoring
  children:
    utm_hosts:
      hosts:
        utm01:
    dpf_clusters:
      hosts:
        dpf:
          ansible_connection: local
          dts_dns_host: master1
    monitoring_clusters:
      hosts:
        monitoring:
          ansible_connection: local
          monitoring_chart: /srv/charts/kube-prometheus-stack-70.4.1.tgz
          monitoring_image_registry: registry.example.com
