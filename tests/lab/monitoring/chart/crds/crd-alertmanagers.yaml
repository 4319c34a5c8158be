---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: alertmanagers.monitoring.coreos.com
  annotations: {operator.prometheus.io/version: 0.81.0}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: Alertmanager, plural: alertmanagers}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
