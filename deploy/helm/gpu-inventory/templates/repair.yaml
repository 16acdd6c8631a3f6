{{- $mode := include "gpu-inventory.repairMode" . }}
{{- if ne $mode "off" }}
{{- $name := include "gpu-inventory.name" . }}
{{- $namespace := include "gpu-inventory.namespace" . }}
{{- $account := include "gpu-inventory.account" (list . "operator") }}
{{- $pods := include "gpu-inventory.repairPods" . | fromJson }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "repair") }}
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpurepairs], verbs: [list, watch, create, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpurepairs/status], verbs: [patch]}
  {{- if eq $mode "on" }}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "gpu-inventory.metadata" (list . "repair") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-repair}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $namespace }}}
{{- if and (eq $mode "on") $pods }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "gpu-inventory.metadata" (list . "repair-jobs" "namespaced") }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [list, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "gpu-inventory.metadata" (list . "repair-jobs" "namespaced") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-repair-jobs}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $namespace }}}
---
# A reboot pod is root on its node, so the operator may choose where it runs, and nothing of what it does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "confine-repair") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}
  matchConditions:
    - name: is-operator
      expression: request.userInfo.username == 'system:serviceaccount:{{ $namespace }}:{{ $account }}'
    {{- if (.Values.images | default dict).registries }}
    # The policy {{ $name }}-confine-scans takes all its other Jobs.
    - name: is-repair
      expression: object.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'repair'
    {{- end }}
  variables:
    - name: pod
      expression: dyn(object.spec.template.spec)
    - name: labels
      expression: dyn(object.spec.template.?metadata.?labels.orValue({}))
    - name: annotations
      expression: dyn(object.spec.template.?metadata.?annotations.orValue({}))
    {{- include "gpu-inventory.defaultedFields" . | nindent 4 }}
  validations:
    {{- $ourLabels := list "app.kubernetes.io/name" "app.kubernetes.io/component" "job-name" "controller-uid" "batch.kubernetes.io/job-name" "batch.kubernetes.io/controller-uid" }}
    {{- $alternatives := list }}
    {{- range $pod := $pods }}
    {{- $metadata := $pod.metadata | default dict }}
    {{- $parts := list
      (include "gpu-inventory.matchesTemplate" (list "variables.pod" $pod.spec (list "nodeName" "affinity" "tolerations" "restartPolicy" "resourceClaims")))
      (include "gpu-inventory.matchesTemplate" (list "variables.labels" ($metadata.labels | default dict) $ourLabels))
      (include "gpu-inventory.matchesTemplate" (list "variables.annotations" ($metadata.annotations | default dict) (list "gpuinventory.io/boot-id"))) }}
    {{- $alternatives = append $alternatives (printf "(%s)" (join " && " $parts)) }}
    {{- end }}
    - expression: {{ join " || " $alternatives | toJson }}
      reason: Forbidden
      message: the operator may make only the reboot and check Jobs that the chart's values describe
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "confine-repair") }}
spec:
  policyName: {{ $name }}-confine-repair
  validationActions: [Deny]
{{- range $vendor := list "amd" "nvidia" }}
{{- if and (hasKey $pods (print "check-" $vendor)) ($.Capabilities.APIVersions.Has "resource.k8s.io/v1/ResourceClaimTemplate") }}
---
# How a check gets the node's GPUs where no device plugin offers them.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
{{ include "gpu-inventory.metadata" (list $ (print "check-" $vendor) "namespaced") }}
spec:
  spec:
    devices:
      requests:
        - {name: gpus, exactly: {deviceClassName: gpu.{{ $vendor }}.com, allocationMode: All}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
