{{/* Values that a release before this one lacked may be absent: helm upgrade --reuse-values leaves out new defaults. */}}

{{/* What every object's name starts with. */}}
{{- define "gpu-inventory.name" -}}
{{ .Values.fullnameOverride | default .Values.nameOverride | default "gpu-inventory" }}
{{- end }}

{{- define "gpu-inventory.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{/* Takes the root and "labeller" or "operator". */}}
{{- define "gpu-inventory.account" -}}
{{ (index (first .).Values (last .)).serviceAccount | default dict | dig "name" "" | default (print (include "gpu-inventory.name" (first .)) "-" (last .)) }}
{{- end }}

{{/* Takes a dict of root and name, and optionally namespace and labels. */}}
{{- define "gpu-inventory.object" -}}
{{- $ours := dict "app.kubernetes.io/name" "gpu-inventory" "app.kubernetes.io/version" .root.Chart.AppVersion "app.kubernetes.io/managed-by" .root.Release.Service -}}
metadata:
  name: {{ include "gpu-inventory.name" .root }}-{{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- toYaml (merge $ours (.labels | default dict) (.root.Values.commonLabels | default dict)) | nindent 4 }}
{{- end }}

{{/* Takes the root and a name, to which a third item adds our namespace. */}}
{{- define "gpu-inventory.metadata" -}}
{{ include "gpu-inventory.object" (dict "root" (first .) "name" (index . 1) "namespace" (and (gt (len .) 2) (include "gpu-inventory.namespace" (first .)))) }}
{{- end }}

{{/* The operator and prune know our pods by these two labels, so no override changes them. */}}
{{- define "gpu-inventory.selector" -}}
app.kubernetes.io/name: gpu-inventory
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* A first part with a dot or a port is a registry, which the global one replaces. */}}
{{- define "gpu-inventory.image" -}}
{{- $image := .Values.image }}
{{- $repository := $image.repository }}
{{- with (.Values.global | default dict).imageRegistry }}
{{- $repository = printf "%s/%s" (trimSuffix "/" .) (regexReplaceAll "^([^/]*[.:][^/]*|localhost)/" $repository "") }}
{{- end }}
{{- $repository }}:{{ $image.tag | default .Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The start of a pod template. Takes the root and "labeller" or "operator". */}}
{{- define "gpu-inventory.pod" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := index $root.Values $component -}}
metadata:
  labels: {{- toYaml (merge (include "gpu-inventory.selector" $component | fromYaml) ($values.podLabels | default dict) ($root.Values.commonLabels | default dict)) | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "gpu-inventory.account" . }}
  {{- with $values.podSecurityContext }}
  securityContext: {{- toYaml . | nindent 4 }}
  {{- end }}
  # A Service's variables could be taken for flags.
  enableServiceLinks: false
  nodeSelector: {{- toYaml (merge (dict "kubernetes.io/os" "linux") $values.nodeSelector) | nindent 4 }}
  {{- range $field := list "tolerations" "affinity" "priorityClassName" }}
  {{- with index $values $field }}
  {{- toYaml (dict $field .) | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- with $root.Values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ . | quote }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* What both containers have. Takes the root, the component and its port. */}}
{{- define "gpu-inventory.container" -}}
{{- $root := first . }}
{{- $component := index . 1 -}}
name: {{ $component }}
image: {{ include "gpu-inventory.image" $root | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
ports:
  - {name: http, containerPort: {{ last . }}}
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 2
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 30
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /readyz, port: http}
  timeoutSeconds: 5
resources: {{- toYaml (index $root.Values $component).resources | nindent 2 }}
{{- end }}

{{- define "gpu-inventory.restricted" -}}
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
readOnlyRootFilesystem: true
runAsNonRoot: true
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Takes our settings as YAML, and the user's, which win. Helm's own merge would not let a false win. */}}
{{- define "gpu-inventory.securityContext" -}}
{{- $context := first . | fromYaml }}
{{- range $key, $value := last . }}
{{- $context = kindIs "invalid" $value | ternary (omit $context $key) (set (deepCopy $context) $key $value) }}
{{- end }}
{{- toYaml $context }}
{{- end }}

{{/* Takes labeller.xids, which is a map or a list. */}}
{{- define "gpu-inventory.xids" -}}
{{- range $code, $rule := . }}{{ if kindIs "string" $code }}{{ $code }}={{ end }}{{ $rule }},{{ end }}
{{- end }}
