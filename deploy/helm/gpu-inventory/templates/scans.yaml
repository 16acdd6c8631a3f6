{{- if (.Values.images | default dict).registries }}
{{- $namespace := include "gpu-inventory.namespace" . }}
{{- $account := include "gpu-inventory.account" (list . "operator") }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "gpu-inventory.metadata" (list . "scans" "namespaced") }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [list, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "gpu-inventory.metadata" (list . "scans" "namespaced") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "gpu-inventory.name" . }}-scans}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "images") }}
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuimages], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpuimages/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "gpu-inventory.metadata" (list . "images") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "gpu-inventory.name" . }}-images}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $namespace }}}
---
# Our namespace allows privileged pods, so the right to make any Job would be the right to any node.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "confine-scans") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}
  matchConditions:
    - name: is-operator
      expression: request.userInfo.username == 'system:serviceaccount:{{ $namespace }}:{{ $account }}'
    {{- if and (eq (include "gpu-inventory.repairMode" .) "on") (include "gpu-inventory.repairPods" . | fromJson) }}
    # The policy {{ include "gpu-inventory.name" . }}-confine-repair takes those.
    - name: is-no-repair
      expression: object.metadata.?labels[?'app.kubernetes.io/component'].orValue('') != 'repair'
    {{- end }}
  variables:
    - name: pod
      expression: dyn(object.spec.template.spec)
    - name: volumes
      expression: dyn(variables.pod.?volumes.orValue([]))
    - name: env
      expression: dyn(variables.pod.containers[0].?env.orValue([]))
    - name: mounts
      expression: dyn(variables.pod.containers[0].?volumeMounts.orValue([]))
    {{- include "gpu-inventory.defaultedFields" . | nindent 4 }}
  validations:
    - expression: >-
        variables.pod.?automountServiceAccountToken.orValue(true) == false &&
        !['hostNetwork', 'hostPID', 'hostIPC', 'hostAliases', 'dnsConfig', 'initContainers', 'resourceClaims'].exists(field, field in variables.pod) &&
        size(variables.pod.containers) == 1 &&
        {{- $pod := (include "gpu-inventory.scanPod" . | fromYaml).spec }}
        {{- range $variable, $template := dict "volumes" $pod.volumes "env" (first $pod.containers).env "mounts" (first $pod.containers).volumeMounts }}
        {{ include "gpu-inventory.matchesTemplate" (list (print "variables." $variable) $template list) }} &&
        {{- end }}
        variables.pod.containers.all(c, c.image == '{{ include "gpu-inventory.image" . }}' && c.?args[0].orValue('') == 'inspect' &&
          !['command', 'envFrom', 'lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe'].exists(field, field in c) &&
          c.terminationMessagePath == '/dev/termination-log' &&
          c.?securityContext.?runAsNonRoot.orValue(false) && !c.?securityContext.?allowPrivilegeEscalation.orValue(true) &&
          !c.?securityContext.?privileged.orValue(false) && !c.?securityContext.?capabilities.?add.hasValue())
      reason: Forbidden
      message: the operator may make only Jobs that run inspect from our image, without privilege or a token
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "confine-scans") }}
spec:
  policyName: {{ include "gpu-inventory.name" . }}-confine-scans
  validationActions: [Deny]
{{- with .Values.images.caBundle }}
---
apiVersion: v1
kind: ConfigMap
{{ include "gpu-inventory.metadata" (list $ "scan-ca" "namespaced") }}
data:
  ca.pem: {{ toJson . }}
{{- end }}
{{- end }}
