{{- $values := .Values.networkPolicy | default dict }}
{{- if $values.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "gpu-inventory.metadata" (list . "pods" "namespaced") }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gpu-inventory}
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [labeller, operator]}]
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: http}]
      {{- with $values.metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
  # A policy cannot name the API server, only its ports.
  egress:
    - ports:
        {{- range $values.apiServerPorts | default (list 443 6443) }}
        - {port: {{ . }}}
        {{- end }}
        - {port: 53, protocol: UDP}
        - {port: 53}
{{- end }}
