{{- define "gpu-inventory.labels" -}}
app.kubernetes.io/name: gpu-inventory
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root and a name, to which a third item adds the release's namespace. */}}
{{- define "gpu-inventory.metadata" -}}
{{- $root := first . -}}
metadata:
  name: gpu-inventory-{{ index . 1 }}
  {{- if gt (len .) 2 }}
  namespace: {{ $root.Release.Namespace }}
  {{- end }}
  labels:
    {{- include "gpu-inventory.labels" $root | nindent 4 }}
{{- end }}

{{/* The operator and prune know our pods by these two labels. */}}
{{- define "gpu-inventory.selector" -}}
app.kubernetes.io/name: gpu-inventory
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* The start of a pod template. Takes the root and "labeller" or "operator". */}}
{{- define "gpu-inventory.pod" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := index $root.Values $component -}}
metadata:
  labels:
    {{- include "gpu-inventory.selector" $component | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: gpu-inventory-{{ $component }}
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
image: {{ printf "%s:%s" $root.Values.image.repository ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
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
runAsUser: 65532
runAsGroup: 65532
seccompProfile: {type: RuntimeDefault}
{{- end }}
