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

{{/*
CEL which holds that an object is what a template says. Takes the object's CEL path, the template, and the fields that the
operator may set at its top. Beside the template's fields, the object may have only those that the API server fills in.
*/}}
{{- define "gpu-inventory.matchesTemplate" -}}
{{- $path := index . 0 }}
{{- $template := index . 1 }}
{{- if kindIs "map" $template }}
{{- /* Amounts give no privilege, and the API server rewrites them. */}}
{{- $free := concat (index . 2) (list "resources" "sizeLimit" "divisor") }}
{{- $fields := list }}
{{- range $field, $value := $template }}
{{- if not (or (has $field $free) (kindIs "invalid" $value)) }}
{{- $fields = append $fields $field }}
{{- end }}
{{- end -}}
{{ $path }}.all(field, field in {{ toJson (concat $fields $free) }} || field in variables.defaulted ||
{{- print " " }}(field == 'securityContext' && size({{ $path }}[field]) == 0) ||
{{- print " " }}(field == 'terminationMessagePath' && {{ $path }}[field] == '/dev/termination-log')
{{- with $template.serviceAccountName }} || field == 'serviceAccount'{{ end }})
{{- range $field := $fields }}
{{- $value := index $template $field }}
{{- $matches := include "gpu-inventory.matchesTemplate" (list (printf "%s[%s]" $path (toJson $field)) $value list) }}
{{- /* The API server drops most empty values. A false or a 0 that it keeps can restrict, so it must not go missing. */}}
{{- if or $value (has $field (list "automountServiceAccountToken" "allowPrivilegeEscalation" "hostUsers")) }} && {{ toJson $field }} in {{ $path }} && {{ $matches }}
{{- else }} && (!({{ toJson $field }} in {{ $path }}) || {{ $matches }})
{{- end }}
{{- end }}
{{- else if kindIs "slice" $template -}}
size({{ $path }}) == {{ len $template }}
{{- range $index, $item := $template }} && {{ include "gpu-inventory.matchesTemplate" (list (printf "%s[%d]" $path $index) $item list) }}{{ end }}
{{- else -}}
{{ $path }} == {{ toJson $template }}
{{- end }}
{{- end }}
