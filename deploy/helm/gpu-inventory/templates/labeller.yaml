{{- $values := .Values.labeller }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "gpu-inventory.metadata" (list . "labeller" "namespaced") }}
spec:
  selector:
    matchLabels: {{- include "gpu-inventory.selector" "labeller" | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    {{- include "gpu-inventory.pod" (list . "labeller") | nindent 4 }}
      # The pause process then reaps whatever a driver's library forks.
      shareProcessNamespace: true
      containers:
        - {{ include "gpu-inventory.container" (list . "labeller" 8080) | indent 10 | trim }}
          args:
            - labeller
            - --host-root=/host
            - --probe-timeout={{ $values.probeTimeout }}
            {{- with $values.nvidiaDriverRoot }}
            - {{ printf "--nvidia-driver-root=%s" . | quote }}
            {{- end }}
            {{- with $values.workloadUser }}
            - {{ printf "--workload-user=%s" . | quote }}
            {{- end }}
            {{- if $values.requireHostRocm }}
            - --require-host-rocm
            {{- end }}
            {{- with $values.allowArch }}
            - {{ printf "--allow-arch=%s" (join "," . | nospace) | quote }}
            {{- end }}
            {{- with $values.compat }}
            - --compat={{ join "," . }}
            - --mig-strategy={{ $values.migStrategy }}
            {{- end }}
            {{- if $values.nfdFeaturesDir }}
            - --nfd-feature-file=/features.d/gpu-inventory
            {{- end }}
          env:
            - name: GPU_INVENTORY_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            {{- with $values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          securityContext:
            {{- if $values.privileged }}
            # KFD's files and NVIDIA's devices are behind the device cgroup, which only privilege opens.
            privileged: true
            readOnlyRootFilesystem: true
            runAsUser: 0
            runAsGroup: 0
            {{- else }}
            {{- include "gpu-inventory.restricted" . | nindent 12 }}
            {{- end }}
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
