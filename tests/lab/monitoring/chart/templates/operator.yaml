{{- if .Values.prometheusOperator.enabled }}
{{- $part := list . "operator" }}
{{- $webhooks := .Values.prometheusOperator.admissionWebhooks }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "metadata" $part | nindent 2 }}
    app.kubernetes.io/name: {{ .Chart.Name }}-prometheus-operator
    app.kubernetes.io/component: prometheus-operator
spec:
  replicas: 1
  selector:
    matchLabels: {app: {{ .Chart.Name }}-operator, release: {{ .Release.Name | quote }}}
  template:
    metadata:
      labels: {{- include "labels" $part | nindent 8 }}
    spec:
      containers:
        - name: {{ .Chart.Name }}
          image: {{ include "image" (list . "quay.io" "prometheus-operator/prometheus-operator:v0.81.0") }}
          {{- include "given" (pick .Values.prometheusOperator "resources") | indent 10 }}
          args:
            - --prometheus-config-reloader={{ include "image" (list . "quay.io" "prometheus-operator/prometheus-config-reloader:v0.81.0") }}
      {{- include "pod" (list . .Values.prometheusOperator) | indent 6 }}
{{- if and $webhooks.enabled $webhooks.patch.enabled }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "metadata" (list . "admission-create") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: create
          image: {{ include "image" (list . "registry.k8s.io" "ingress-nginx/kube-webhook-certgen:v1.5.2") }}
      {{- include "pod" (list . $webhooks.patch) | indent 6 }}
{{- end }}
{{- end }}
