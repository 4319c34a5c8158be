{{- if .Values.grafana.enabled }}
{{- $grafana := .Values.grafana }}
{{- $part := list . "grafana" }}
{{- $name := include "prefixed" $part }}
{{- $secret := $grafana.admin.existingSecret | default $name }}
{{- $disk := $grafana.persistence }}
{{- $claim := dict "accessModes" $disk.accessModes "resources" (dict "requests" (dict "storage" $disk.size)) }}
{{- $claim = merge $claim (pick $disk "storageClassName") }}
apiVersion: apps/v1
kind: {{ ternary "StatefulSet" "Deployment" $grafana.useStatefulSet }}
metadata: {{- include "subchartMetadata" $part | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "subchartLabels" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "subchartLabels" $part | nindent 8 }}
      {{- with $grafana.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- with $grafana.extraInitContainers }}
      initContainers: {{ tpl (toJson .) $ }}
      {{- end }}
      {{- with $grafana.extraEmptyDirMounts }}
      volumes:
        {{- range . }}
        - {name: {{ .name }}, emptyDir: {}}
        {{- end }}
      {{- end }}
      containers:
        {{- with $grafana.sidecar.dashboards }}
        {{- if .enabled }}
        - name: grafana-sc-dashboard
          image: {{ include "image" (list $ "quay.io" "kiwigrid/k8s-sidecar:1.30.0") }}
          env:
            - {name: LABEL, value: {{ quote .label }}}
            - {name: LABEL_VALUE, value: {{ quote .labelValue }}}
            {{- with .searchNamespace }}
            - {name: NAMESPACE, value: {{ join "," . | quote }}}
            {{- end }}
            {{- with .folderAnnotation }}
            - {name: FOLDER_ANNOTATION, value: {{ quote . }}}
            {{- end }}
        {{- end }}
        {{- end }}
        - name: grafana
          image: {{ include "image" (list . "docker.io" "grafana/grafana:11.6.0") }}
          {{- include "given" (pick $grafana "command" "resources") | indent 10 }}
          {{- with $grafana.extraEmptyDirMounts }}
          volumeMounts: {{ toJson . }}
          {{- end }}
          env:
            - name: GF_SECURITY_ADMIN_USER
              valueFrom:
                secretKeyRef: {name: {{ $secret }}, key: {{ $grafana.admin.userKey }}}
            - name: GF_SECURITY_ADMIN_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $secret }}, key: {{ $grafana.admin.passwordKey }}}
            {{- range $key, $value := $grafana.env }}
            - {name: {{ $key }}, value: {{ quote $value }}}
            {{- end }}
      {{- include "pod" (list . $grafana) | indent 6 }}
  {{- if $grafana.useStatefulSet }}
  serviceName: {{ $name }}-headless
  {{- if $disk.enabled }}
  volumeClaimTemplates:
    {{- /* The real chart 88.5.3 writes the annotations here, and 70.4.1 does not. */}}
    {{- $annotations := ternary $disk.annotations dict (semverCompare ">=88" .Chart.Version) }}
    - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: storage, annotations: {{ toJson $annotations }}}, spec: {{ toJson $claim }}}
  {{- end }}
  {{- else if $disk.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "subchartMetadata" $part | nindent 2 }}
spec: {{ toJson $claim }}
  {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "subchartMetadata" $part | nindent 2 }}
spec: {{- include "servicePorts" (list $grafana.service 3000) | nindent 2 }}
  selector: {{- include "subchartLabels" $part | nindent 4 }}
{{- if not $grafana.admin.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "subchartMetadata" $part | nindent 2 }}
data:
  admin-user: {{ b64enc $grafana.adminUser }}
  admin-password: {{ b64enc $grafana.adminPassword }}
{{- end }}
{{- end }}
