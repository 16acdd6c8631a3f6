{{- $values := .Values.monitoring }}
{{- $labels := ternary "" (toYaml $values.labels | nindent 4) (empty $values.labels) }}
{{- if $values.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "gpu-inventory.metadata" (list . "pods" "namespaced") }}{{ $labels }}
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
{{ include "gpu-inventory.metadata" (list . "alerts" "namespaced") }}{{ $labels }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "docs/troubleshooting.md" $values.docsUrl | nindent 2 }}
{{- end }}
{{- if $values.dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{ include "gpu-inventory.metadata" (list . "dashboard" "namespaced") }}{{ $labels }}
    grafana_dashboard: "1"
data:
  gpu-inventory.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
