{{- define "exporter" }}
{{- $part := list .root .name }}
---
apiVersion: apps/v1
kind: {{ .kind }}
metadata: {{- include "subchartMetadata" $part | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "subchartLabels" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "subchartLabels" $part | nindent 8 }}
    spec:
      containers:
        - {name: {{ .name }}, image: {{ include "image" (list .root .registry .image) | quote }}}
      {{- include "pod" (list .root (get .root.Values .name | default dict)) | indent 6 }}
{{- end }}

{{- if .Values.nodeExporter.enabled }}
{{- include "exporter" (dict "root" . "kind" "DaemonSet" "name" "prometheus-node-exporter"
    "registry" "quay.io" "image" "prometheus/node-exporter:v1.9.0") }}
{{- end }}
{{- if .Values.kubeStateMetrics.enabled }}
{{- include "exporter" (dict "root" . "kind" "Deployment" "name" "kube-state-metrics"
    "registry" "registry.k8s.io" "image" "kube-state-metrics/kube-state-metrics:v2.15.0") }}
{{- end }}
