{{- $values := .Values.labeller }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "gpu-inventory.metadata" (list . "labeller" "namespaced") }}
spec:
  selector:
    matchLabels: {{- include "gpu-inventory.selector" "labeller" | nindent 6 }}
  updateStrategy: {{- toYaml ($values.updateStrategy | default (dict "rollingUpdate" (dict "maxUnavailable" "10%"))) | nindent 4 }}
  template:
    {{- include "gpu-inventory.pod" (list . "labeller") | nindent 4 }}
      # The pause process then reaps whatever a driver's library forks.
      shareProcessNamespace: true
      containers:
        - {{ include "gpu-inventory.container" (list . "labeller" 8080) | indent 10 | trim }}
          args: {{ concat (list "labeller") ($values.extraArgs | default list) | toJson }}
          # Variables and not flags, so that probe and capture under kubectl exec see the host as the labeller does.
          env:
            - name: GPU_INVENTORY_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            {{- $settings := dict
              "HOST_ROOT" "/host"
              "PROBE_INTERVAL" $values.probeInterval
              "PROBE_TIMEOUT" $values.probeTimeout
              "KERNEL_LOG" $values.kernelLog
              "NVIDIA_DRIVER_ROOT" $values.nvidiaDriverRoot
              "WORKLOAD_USER" $values.workloadUser
              "REQUIRE_HOST_ROCM" $values.requireHostRocm
              "ALLOW_ARCH" (join "," $values.allowArch)
              "XID" (include "gpu-inventory.xids" $values.xids)
              "KUBELET_DIR" $values.kubeletDir
              "COMPAT" (join "," $values.compat)
              "MIG_STRATEGY" (and $values.compat $values.migStrategy)
              "NFD_FEATURE_FILE" (and $values.nfdFeaturesDir "/features.d/gpu-inventory") }}
            {{- range $name, $value := $settings }}
            {{- if $value }}
            - {name: GPU_INVENTORY_{{ $name }}, value: {{ quote $value }}}
            {{- end }}
            {{- end }}
            {{- with $values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- $context := print (include "gpu-inventory.restricted" .) "\nrunAsUser: 65532\nrunAsGroup: 65532" }}
          {{- if $values.privileged }}
          # KFD's files, NVIDIA's devices and the kernel log are behind the device cgroup, which only privilege opens.
          {{- $context = "{privileged: true, readOnlyRootFilesystem: true, runAsUser: 0, runAsGroup: 0}" }}
          {{- end }}
          securityContext: {{- include "gpu-inventory.securityContext" (list $context $values.securityContext) | nindent 12 }}
          volumeMounts:
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: {{ $values.mountPropagation }}}
            - {name: tmp, mountPath: /tmp}
            {{- if $values.nfdFeaturesDir }}
            - {name: features, mountPath: /features.d}
            {{- end }}
      volumes:
        - name: host
          hostPath: {path: {{ $values.hostRoot | quote }}, type: Directory}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
        {{- with $values.nfdFeaturesDir }}
        - name: features
          hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}
        {{- end }}
