{{- $values := .Values.operator }}
apiVersion: apps/v1
kind: Deployment
{{ include "gpu-inventory.metadata" (list . "operator" "namespaced") }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {{- include "gpu-inventory.selector" "operator" | nindent 6 }}
  strategy:
    # A lone operator holds no lease, so the old one stops before the new one starts.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    {{- include "gpu-inventory.pod" (list . "operator") | nindent 4 }}
      containers:
        - {{ include "gpu-inventory.container" (list . "operator" 8081) | indent 10 | trim }}
          args:
            - operator
            - --nodes-per-second={{ $values.nodesPerSecond }}
            {{- if gt (int $values.replicas) 1 }}
            - --leader-elect
            {{- end }}
            {{- if $values.taintUnusable }}
            - --taint-unusable
            {{- end }}
            {{- if $values.taintDegraded }}
            - --taint-degraded
            {{- end }}
            {{- with $values.startupTaint }}
            - {{ printf "--startup-taint=%s" . | quote }}
            {{- end }}
          {{- with $values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext: {{- include "gpu-inventory.restricted" . | nindent 12 }}
