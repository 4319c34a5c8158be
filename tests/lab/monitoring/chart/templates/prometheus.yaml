{{- if .Values.prometheus.enabled }}
{{- $name := printf "%s-prometheus" (include "stem" .) }}
{{- $part := list . "prometheus" }}
{{- $spec := .Values.prometheus.prometheusSpec }}
{{- $rest := omit $spec "image" "storageSpec" "additionalScrapeConfigs" "remoteWrite" "additionalRemoteWrite" "nodeSelector" "tolerations" "affinity" }}
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {{- include "metadata" $part | nindent 2 }}
spec:
  image: {{ include "image" (list . "quay.io" "prometheus/prometheus:v3.2.1") }}
  version: v3.2.1
  serviceAccountName: {{ $name }}
  {{- range $kind := list "rule" "scrapeConfig" "serviceMonitor" "podMonitor" }}
  {{- $selector := printf "%sSelector" $kind }}
  {{- $namespaces := printf "%sNamespaceSelector" $kind }}
  {{- $byRelease := printf "%sSelectorNilUsesHelmValues" $kind }}
  {{- $fallback := ternary (dict "matchLabels" (dict "release" $.Release.Name)) dict (get $spec $byRelease) }}
  {{ $selector }}: {{ get $spec $selector | default $fallback | toJson }}
  {{ $namespaces }}: {{ get $spec $namespaces | default dict | toJson }}
  {{- $rest = omit $rest $selector $namespaces $byRelease }}
  {{- end }}
  {{- with $spec.storageSpec }}
  storage: {{ toJson . }}
  {{- end }}
  {{- with concat ($spec.remoteWrite | default list) ($spec.additionalRemoteWrite | default list) }}
  remoteWrite: {{ toJson . }}
  {{- end }}
  {{- if $spec.additionalScrapeConfigs }}
  additionalScrapeConfigs: {name: {{ $name }}-scrape-confg, key: additional-scrape-configs.yaml}
  {{- end }}
  {{- if .Values.alertmanager.enabled }}
  alerting:
    alertmanagers:
      - {namespace: {{ .Release.Namespace }}, name: {{ include "stem" . }}-alertmanager, port: http-web}
  {{- end }}
  {{- include "pod" (list . $spec) | indent 2 }}
  {{- include "given" $rest | indent 2 }}
{{- with $spec.additionalScrapeConfigs }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "metadata" (list $ "prometheus-scrape-confg") | nindent 2 }}
data:
  additional-scrape-configs.yaml: {{ tpl (ternary . (toYaml .) (kindIs "string" .)) $ | b64enc }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "metadata" $part | nindent 2 }}
spec: {{- include "servicePorts" (list .Values.prometheus.service 9090) | nindent 2 }}
    - {name: reloader-web, port: 8080, targetPort: reloader-web}
  selector:
    app.kubernetes.io/name: prometheus
    operator.prometheus.io/name: {{ $name }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "metadata" $part | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "labels" $part | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes, services, endpoints, pods], verbs: [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "labels" $part | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
{{- end }}
