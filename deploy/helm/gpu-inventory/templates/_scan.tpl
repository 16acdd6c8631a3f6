{{/* The pod of a scan Job, to whose arguments the operator adds the image. */}}
{{- define "gpu-inventory.scanPod" -}}
{{- $spec := omit (include "gpu-inventory.pod" (list . "operator") | fromYaml).spec "serviceAccountName" "affinity" }}
{{- $values := .Values.images }}
{{- $user := pick (.Values.operator.securityContext | default dict) "runAsUser" "runAsGroup" }}
{{- $volumes := list }}
{{- $mounts := list }}
{{- range $index, $name := $values.pullSecrets }}
{{- /* Optional, so that a Secret which is missing ends in a refusal with its reason, and not in a pod that never starts. */}}
{{- $volumes = append $volumes (dict "name" (print "login-" $index) "secret" (dict "secretName" $name "optional" true "items" (list (dict "key" ".dockerconfigjson" "path" "config.json")))) }}
{{- $mounts = append $mounts (dict "name" (print "login-" $index) "mountPath" (print "/logins/" $index) "readOnly" true) }}
{{- end }}
{{- if $values.caBundle }}
{{- $volumes = append $volumes (dict "name" "ca" "configMap" (dict "name" (print (include "gpu-inventory.name" .) "-scan-ca"))) }}
{{- $mounts = append $mounts (dict "name" "ca" "mountPath" "/ca" "readOnly" true) }}
{{- end }}
{{- with $values.cacheClaim }}
{{- $volumes = append $volumes (dict "name" "cache" "persistentVolumeClaim" (dict "claimName" .)) }}
{{- $mounts = append $mounts (dict "name" "cache" "mountPath" "/cache") }}
{{- /* A new volume belongs to root. */}}
{{- with $user.runAsGroup }}
{{- $_ := set $spec "securityContext" (merge ($spec.securityContext | default dict) (dict "fsGroup" . "fsGroupChangePolicy" "OnRootMismatch")) }}
{{- end }}
{{- end -}}
metadata:
  labels: {{- toYaml (.Values.commonLabels | default dict) | nindent 4 }}
spec:
  {{- toYaml $spec | nindent 2 }}
  containers:
    - name: scan
      image: {{ include "gpu-inventory.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        - inspect
        - --cache-dir={{ $values.cacheClaim | empty | ternary "none" "/cache" }}
        {{- with $values.platform }}
        - --platform={{ . }}
        {{- end }}
        {{- range $index, $_ := $values.pullSecrets }}
        - --docker-config=/logins/{{ $index }}
        {{- end }}
        {{- if $values.caBundle }}
        - --ca-file=/ca/ca.pem
        {{- end }}
        {{- range $values.trustHosts }}
        - {{ printf "--trust-host=%s" (trim .) | quote }}
        {{- end }}
      env: {{ toJson ($values.env | default list) }}
      resources: {{- toYaml ($values.resources | default dict) | nindent 8 }}
      securityContext: {{- include "gpu-inventory.securityContext" (list (include "gpu-inventory.restricted" .) $user) | nindent 8 }}
      volumeMounts: {{ toJson $mounts }}
  volumes: {{ toJson $volumes }}
{{- end }}
