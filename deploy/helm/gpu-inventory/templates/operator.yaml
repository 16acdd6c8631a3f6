{{- $values := .Values.operator }}
{{- $repair := include "gpu-inventory.repairMode" . }}
{{- /* In a cluster of one node, the operator must come back on the node that it has cordoned. */}}
{{- $tolerated := eq $repair "on" | ternary (list "node.kubernetes.io/unschedulable" "gpuinventory.io/unusable" "gpuinventory.io/degraded") list }}
{{- $tolerations := $values.tolerations | default list }}
{{- range $tolerated }}
{{- $tolerations = append $tolerations (dict "key" . "operator" "Exists" "effect" "NoSchedule") }}
{{- end }}
{{- $root := dict "Release" .Release "Values" (set (omit .Values) "operator" (set (omit $values) "tolerations" $tolerations)) }}
apiVersion: apps/v1
kind: Deployment
{{ include "gpu-inventory.metadata" (list . "operator" "namespaced") }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {{- include "gpu-inventory.selector" "operator" | nindent 6 }}
  # A lone operator holds no lease, so the old one stops before the new one starts.
  strategy: {{- toYaml ($values.updateStrategy | default (dict "rollingUpdate" (dict "maxSurge" 0 "maxUnavailable" 1))) | nindent 4 }}
  template:
    {{- include "gpu-inventory.pod" (list $root "operator") | nindent 4 }}
      {{- if $values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml $values.topologySpreadConstraints | nindent 8 }}
      {{- else if gt (int $values.replicas) 1 }}
      # Not by zone as well: the scheduler would not spread at all over nodes that lack that label.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "gpu-inventory.selector" "operator" | nindent 14 }}
      {{- end }}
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
            {{- if $values.taintDevices }}
            - --taint-devices
            {{- end }}
            {{- with $values.startupTaint }}
            - {{ printf "--startup-taint=%s" . | quote }}
            {{- end }}
            {{- with (.Values.images | default dict).registries }}
            - {{ printf "--image-registries=%s" (join "," .) | quote }}
            {{- if $.Values.images.discover }}
            - --discover-images
            - {{ printf "--images-hold-for=%v" ($.Values.images.holdFor | default "10m") | quote }}
            {{- end }}
            - --scans-at-once={{ $.Values.images.scansAtOnce | default 2 }}
            - {{ printf "--scan-pod=%s" (include "gpu-inventory.scanPod" $ | fromYaml | include "gpu-inventory.podFlag") | quote }}
            {{- end }}
            {{- if ne $repair "off" }}
            - --repair={{ $repair }}
            {{- range $value, $flag := dict "atOnce" "at-once" "maxOut" "max-out" "finishWithin" "finish-within" "settle" "settle" "condition" "condition" "reboot" "reboot" }}
            {{- $setting := index $.Values.repair $value }}
            {{- if not (or (kindIs "invalid" $setting) (eq (toString $setting) "")) }}
            - {{ printf "--repair-%s=%v" $flag $setting | quote }}
            {{- end }}
            {{- end }}
            {{- with .Values.repair.nodeSelector }}
            {{- $labels := list }}
            {{- range $key, $value := . }}{{ $labels = append $labels (printf "%s=%v" $key $value) }}{{ end }}
            - {{ printf "--repair-selector=%s" (join "," $labels) | quote }}
            {{- end }}
            {{- range $flag, $pod := include "gpu-inventory.repairPods" . | fromJson }}
            - {{ printf "--repair-%s=%s" $flag (include "gpu-inventory.podFlag" $pod) | quote }}
            {{- end }}
            {{- end }}
            {{- range $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext: {{- include "gpu-inventory.securityContext" (list (include "gpu-inventory.restricted" .) $values.securityContext) | nindent 12 }}
{{- if ($values.podDisruptionBudget | default dict).enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "gpu-inventory.metadata" (list . "operator" "namespaced") }}
spec:
  # Never minAvailable, with which a lone operator would block every drain of its node.
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "gpu-inventory.selector" "operator" | nindent 6 }}
{{- end }}
