---
global:
  imageRegistry: ""
  imagePullSecrets: []

prometheusOperator:
  enabled: true
  admissionWebhooks:
    enabled: true
    patch:
      enabled: true

prometheus:
  enabled: true
  service:
    type: ClusterIP
    port: 9090
    nodePort: 30090
  # Keys that are not the chart's own go to the Prometheus object as they are.
  prometheusSpec:
    replicas: 1
    shards: 1
    retention: 10d
    routePrefix: /
    portName: http-web
    ruleSelectorNilUsesHelmValues: true
    scrapeConfigSelectorNilUsesHelmValues: true
    serviceMonitorSelectorNilUsesHelmValues: true
    podMonitorSelectorNilUsesHelmValues: true

alertmanager:
  enabled: true
  service:
    type: ClusterIP
    port: 9093
    nodePort: 30903
  config:
    route:
      receiver: "null"
    receivers:
      - name: "null"
  alertmanagerSpec:
    replicas: 1
    retention: 120h
    portName: http-web

grafana:
  enabled: true
  adminUser: admin
  adminPassword: prom-operator
  admin:
    existingSecret: ""
    userKey: admin-user
    passwordKey: admin-password
  service:
    type: ClusterIP
    port: 80
  useStatefulSet: false
  persistence:
    enabled: false
    size: 10Gi
    accessModes: [ReadWriteOnce]
  sidecar:
    dashboards:
      enabled: true
      label: grafana_dashboard
      labelValue: "1"
      searchNamespace: ALL

nodeExporter:
  enabled: true

kubeStateMetrics:
  enabled: true

kubeApiServer:
  enabled: true
  serviceMonitor:
    metricRelabelings: []

kubeControllerManager:
  enabled: true

kubeScheduler:
  enabled: true

kubeProxy:
  enabled: true
