{{- $values := .Values.monitoring }}
{{- $object := dict "root" . "namespace" (include "gpu-inventory.namespace" .) "labels" (deepCopy $values.labels) }}
{{- if $values.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "gpu-inventory.object" (set $object "name" "pods") }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gpu-inventory}
  podMetricsEndpoints:
    - {port: http, interval: {{ $values.interval }}}
{{- end }}
{{- if $values.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "gpu-inventory.object" (set $object "name" "alerts") }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "docs/troubleshooting.md" $values.docsUrl | nindent 2 }}
{{- end }}
{{- if $values.dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{- $_ := set $object.labels "grafana_dashboard" (dig "grafana_dashboard" "1" $values.labels) }}
{{ include "gpu-inventory.object" (set $object "name" "dashboard") }}
data:
  gpu-inventory.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
