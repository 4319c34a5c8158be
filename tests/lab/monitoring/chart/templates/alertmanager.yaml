{{- if .Values.alertmanager.enabled }}
{{- $name := printf "%s-alertmanager" (include "stem" .) }}
{{- $part := list . "alertmanager" }}
{{- $spec := .Values.alertmanager.alertmanagerSpec }}
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {{- include "metadata" $part | nindent 2 }}
spec:
  image: {{ include "image" (list . "quay.io" "prometheus/alertmanager:v0.28.1") }}
  version: v0.28.1
  {{- include "pod" (list . $spec) | indent 2 }}
  {{- include "given" (omit $spec "image" "useExistingSecret" "nodeSelector" "tolerations" "affinity") | indent 2 }}
{{- if not $spec.useExistingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: alertmanager-{{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "labels" $part | nindent 4 }}
data:
  alertmanager.yaml: {{ toYaml .Values.alertmanager.config | b64enc }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "metadata" $part | nindent 2 }}
spec: {{- include "servicePorts" (list .Values.alertmanager.service 9093) | nindent 2 }}
    - {name: reloader-web, port: 8080, targetPort: reloader-web}
  selector:
    app.kubernetes.io/name: alertmanager
    alertmanager: {{ $name }}
{{- end }}
