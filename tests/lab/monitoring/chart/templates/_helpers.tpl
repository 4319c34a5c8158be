{{/* The release's name, followed by the chart's unless it holds that already. Takes the root and a part's name. */}}
{{- define "prefixed" -}}
{{- $release := (first .).Release.Name -}}
{{- ternary $release (printf "%s-%s" $release (last .)) (contains (last .) $release) -}}
{{- end -}}

{{- define "stem" -}}
{{- .Values.fullnameOverride | default (include "prefixed" (list . .Chart.Name)) | trunc 26 | trimSuffix "-" -}}
{{- end -}}

{{/* Takes the root and a component's name. */}}
{{- define "labels" -}}
{{- $root := first . -}}
app: {{ $root.Chart.Name }}-{{ last . }}
app.kubernetes.io/instance: {{ $root.Release.Name | quote }}
app.kubernetes.io/managed-by: Helm
app.kubernetes.io/part-of: {{ $root.Chart.Name }}
app.kubernetes.io/version: {{ $root.Chart.Version | quote }}
chart: {{ $root.Chart.Name }}-{{ $root.Chart.Version }}
heritage: Helm
release: {{ $root.Release.Name | quote }}
{{- end -}}

{{/* Takes the root and a component's name. */}}
{{- define "metadata" -}}
name: {{ include "stem" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace }}
labels: {{- include "labels" . | nindent 2 }}
{{- end -}}

{{/* What the upstream subcharts select their pods by. Takes the root and the subchart's name. */}}
{{- define "subchartLabels" -}}
app.kubernetes.io/name: {{ last . }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- end -}}

{{- define "subchartMetadata" -}}
name: {{ include "prefixed" . }}
namespace: {{ (first .).Release.Namespace }}
labels: {{- include "subchartLabels" . | nindent 2 }}
{{- end -}}

{{/* Takes the root, the default registry and the rest of the reference. */}}
{{- define "image" -}}
{{ (first .).Values.global.imageRegistry | default (index . 1) }}/{{ last . }}
{{- end -}}

{{/* Pull secrets and placement. Takes the root and a component's values. */}}
{{- define "pod" -}}
{{- with (first .).Values.global.imagePullSecrets }}
imagePullSecrets:
{{- range . }}
  - {{ ternary . (dict "name" .) (kindIs "map" .) | toJson }}
{{- end }}
{{- end }}
{{- include "given" (pick (last .) "nodeSelector" "tolerations" "affinity") }}
{{- end -}}

{{/* The keys of a map that have a value. */}}
{{- define "given" -}}
{{- range $key, $value := . }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes a service's values and the pod's port. */}}
{{- define "servicePorts" -}}
{{- $service := first . -}}
type: {{ $service.type }}
ports:
  - name: http-web
    port: {{ $service.port }}
    targetPort: {{ last . }}
    {{- if and (eq $service.type "NodePort") $service.nodePort }}
    nodePort: {{ $service.nodePort }}
    {{- end }}
{{- end -}}
