{{- if .Values.kubeApiServer.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "metadata" (list . "apiserver") | nindent 2 }}
spec:
  namespaceSelector: {matchNames: [default]}
  selector: {matchLabels: {component: apiserver, provider: kubernetes}}
  endpoints:
    - {port: https, metricRelabelings: {{ toJson .Values.kubeApiServer.serviceMonitor.metricRelabelings }}}
{{- end }}
{{- range $part := list "ControllerManager" "Scheduler" "Proxy" }}
{{- if (get $.Values (print "kube" $part)).enabled }}
{{- $job := print "kube-" (kebabcase $part) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "metadata" (list $ $job) | nindent 2 }}
spec:
  groups:
    - name: kubernetes-system-{{ $job }}
      rules:
        - {alert: Kube{{ $part }}Down, expr: 'absent(up{job="{{ $job }}"})', for: 15m, labels: {severity: critical}}
{{- end }}
{{- end }}
