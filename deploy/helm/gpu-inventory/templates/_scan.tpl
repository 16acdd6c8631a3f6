{{/* The pod of a scan Job, to whose arguments the operator adds the image. */}}
{{- define "gpu-inventory.scanPod" -}}
{{- $operator := include "gpu-inventory.pod" (list . "operator") | fromYaml }}
{{- $values := .Values.images -}}
metadata:
  labels: {{- toYaml (.Values.commonLabels | default dict) | nindent 4 }}
spec:
  {{- toYaml (omit $operator.spec "serviceAccountName" "affinity") | nindent 2 }}
  containers:
    - name: scan
      image: {{ include "gpu-inventory.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        - inspect
        - --cache-dir=none
        {{- with $values.platform }}
        - --platform={{ . }}
        {{- end }}
        {{- range $index, $_ := $values.pullSecrets }}
        - --docker-config=/logins/{{ $index }}
        {{- end }}
      resources: {{- toYaml ($values.resources | default dict) | nindent 8 }}
      securityContext: {{- include "gpu-inventory.securityContext" (list (include "gpu-inventory.restricted" .) (pick (.Values.operator.securityContext | default dict) "runAsUser" "runAsGroup")) | nindent 8 }}
      volumeMounts:
        {{- range $index, $_ := $values.pullSecrets }}
        - {name: login-{{ $index }}, mountPath: /logins/{{ $index }}, readOnly: true}
        {{- else }} []
        {{- end }}
  volumes:
    {{- range $index, $name := $values.pullSecrets }}
    # Optional, so that a Secret which is missing ends in a refusal with its reason, and not in a pod that never starts.
    - name: login-{{ $index }}
      secret: {secretName: {{ quote $name }}, optional: true, items: [{key: .dockerconfigjson, path: config.json}]}
    {{- else }} []
    {{- end }}
{{- end }}
