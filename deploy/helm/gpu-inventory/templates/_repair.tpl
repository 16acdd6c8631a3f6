{{/* off, dry-run or on. YAML reads a bare on or off as true or false. */}}
{{- define "gpu-inventory.repairMode" -}}
{{- $mode := (.Values.repair | default dict).mode | default "off" | toString }}
{{- eq $mode "true" | ternary "on" $mode }}
{{- end }}

{{/* The pod that asks the host to reboot. The operator adds the node, and the boot that is to end. */}}
{{- define "gpu-inventory.rebootPod" -}}
{{- $kured := eq .Values.repair.reboot "kured" -}}
metadata:
  labels: {{- toYaml (.Values.commonLabels | default dict) | nindent 4 }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  tolerations: [{operator: Exists}]
  {{- with .Values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- if not $kured }}
  hostPID: true
  {{- end }}
  containers:
    - name: reboot
      image: {{ include "gpu-inventory.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command:
        - /bin/sh
        - -c
        - >-
          read -r boot </proc/sys/kernel/random/boot_id;
          if [ "$boot" = "$BOOT_ID" ]; then {{ $kured | ternary "touch /host/reboot-required" "chroot /host systemctl reboot" }};
          else echo "The node has rebooted already."; fi
      env:
        - name: BOOT_ID
          valueFrom: {fieldRef: {fieldPath: "metadata.annotations['gpuinventory.io/boot-id']"}}
      resources: {requests: {memory: 16Mi}, limits: {memory: 64Mi}}
      securityContext:
        runAsUser: 0
        readOnlyRootFilesystem: true
        {{- if $kured }}
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        {{- else }}
        privileged: true
        {{- end }}
      volumeMounts:
        - {name: host, mountPath: /host}
  volumes:
    - name: host
      hostPath: {path: {{ print .Values.labeller.hostRoot ($kured | ternary "/run" "") | clean | quote }}, type: Directory}
{{- end }}

{{/* The templates of the repair Jobs' pods as JSON, by the name of the operator's flag. */}}
{{- define "gpu-inventory.repairPods" -}}
{{- $pods := dict }}
{{- $values := .Values.repair | default dict }}
{{- if ne ($values.reboot | default "none") "none" }}
{{- $_ := set $pods "reboot-pod" (include "gpu-inventory.rebootPod" . | fromYaml) }}
{{- end }}
{{- range $vendor, $template := $values.check | default dict }}
{{- if $template }}
{{- $pod := deepCopy $template }}
{{- $_ := unset (unset $pod.spec "affinity") "restartPolicy" }}
{{- if not (hasKey $pod.spec "automountServiceAccountToken") }}
{{- $_ := set $pod.spec "automountServiceAccountToken" false }}
{{- end }}
{{- if $.Capabilities.APIVersions.Has "resource.k8s.io/v1/ResourceClaimTemplate" }}
{{- $claim := dict "name" "all-gpus" "resourceClaimTemplateName" (printf "%s-check-%s" (include "gpu-inventory.name" $) $vendor) }}
{{- $_ := set $pod.spec "resourceClaims" (append ($pod.spec.resourceClaims | default list) $claim) }}
{{- end }}
{{- $_ := set $pods (print "check-" $vendor) $pod }}
{{- end }}
{{- end }}
{{- toJson $pods }}
{{- end }}
