{{- $images := .Values.images | default dict }}
{{- if $images.discover }}
{{- if not $images.registries }}
{{- fail "images.discover needs images.registries: only the images of those registries are read" }}
{{- end }}
{{- $name := include "gpu-inventory.name" . }}
{{- $namespace := include "gpu-inventory.namespace" . }}
{{- $account := include "gpu-inventory.account" (list . "operator") }}
{{- $api := include "gpu-inventory.mutatingApi" . }}
{{- $gate := "gpuinventory.io/image" }}
# The operator has this right even where no policy holds pods, so that it can let go of those that were held before.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "held-pods") }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  # Whose GPU a pod's claim is for.
  - {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "gpu-inventory.metadata" (list . "held-pods") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-held-pods}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $namespace }}}
---
# The right to patch a pod is the right to change its image, and so to run anything with its secrets.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "confine-held-pods") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  matchConditions:
    - name: is-operator
      expression: request.userInfo.username == 'system:serviceaccount:{{ $namespace }}:{{ $account }}'
  variables:
    - name: new
      expression: dyn(object)
    - name: old
      expression: "dyn(request.operation == 'CREATE' ? object : oldObject)"
    - name: oldTerms
      expression: dyn({{ include "gpu-inventory.affinityTerms" "variables.old.spec" }})
    - name: newTerms
      expression: dyn({{ include "gpu-inventory.affinityTerms" "variables.new.spec" }})
  validations:
    - expression: >-
        request.operation == 'UPDATE' && variables.old.spec.?schedulingGates.orValue([]).exists(gate, gate.name == '{{ $gate }}')
      reason: Forbidden
      message: the operator may change only a pod that has the scheduling gate {{ $gate }}
    - expression: >-
        [variables.old, variables.new].all(pod,
          pod.metadata.all(field, field in ['generation', 'managedFields', 'resourceVersion'] ||
            variables.old.metadata[?field] == variables.new.metadata[?field]) &&
          pod.spec.all(field, field in ['affinity', 'schedulingGates'] || variables.old.spec[?field] == variables.new.spec[?field])) &&
        variables.old.spec.?affinity.?podAffinity == variables.new.spec.?affinity.?podAffinity &&
        variables.old.spec.?affinity.?podAntiAffinity == variables.new.spec.?affinity.?podAntiAffinity &&
        variables.old.spec.?affinity.?nodeAffinity.?preferredDuringSchedulingIgnoredDuringExecution ==
          variables.new.spec.?affinity.?nodeAffinity.?preferredDuringSchedulingIgnoredDuringExecution &&
        variables.new.spec.?schedulingGates.orValue([]) ==
          variables.old.spec.?schedulingGates.orValue([]).filter(gate, gate.name != '{{ $gate }}')
      reason: Forbidden
      message: the operator may only narrow a pod's required node affinity, and lift its own gate in the same write
    # The API server itself refuses to take a requirement away.
    - expression: >-
        variables.newTerms.all(term,
          (!has(term.matchFields) || variables.oldTerms.exists(old, old.?matchFields == term.?matchFields)) &&
          (has(term.matchFields) || has(term.matchExpressions) || term in variables.oldTerms) &&
          term.?matchExpressions.orValue([]).all(rule,
            (rule.key.startsWith('gpuinventory.io/') && rule.operator in ['NotIn', 'DoesNotExist']) ||
            variables.oldTerms.exists(old, rule in old.?matchExpressions.orValue([]))))
      reason: Forbidden
      message: the operator may only exclude nodes, by labels under gpuinventory.io/
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "confine-held-pods") }}
spec:
  policyName: {{ $name }}-confine-held-pods
  validationActions: [Deny]
{{- if $api }}
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "hold-pods") }}
spec:
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions:
        - {key: gpuinventory.io/steer-by-image, operator: In, values: ["true", "True", "TRUE"]}
        - {key: gpuinventory.io/admission, operator: NotIn, values: [skip]}
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    # A policy cannot look into a claim, so the operator finds out whether it is for a GPU.
    - name: may-ask-for-gpus
      expression: >-
        (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
          size(c.?resources.?claims.orValue([])) > 0 ||
          c.?resources.?limits.orValue({}).exists(r,
            r.matches('{{ (include "gpu-inventory.anyVendor" false | fromYaml).resources }}') && string(c.resources.limits[r]) != '0'))
    # The API server refuses a gate on a pod that has its node.
    - name: not-bound
      expression: object.spec.?nodeName.orValue('') == ''
    - name: not-held
      expression: "!object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == '{{ $gate }}')"
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          has(object.spec.schedulingGates) ?
            [JSONPatch{op: 'add', path: '/spec/schedulingGates/-', value: {'name': '{{ $gate }}'}}] :
            [JSONPatch{op: 'add', path: '/spec/schedulingGates', value: [{'name': '{{ $gate }}'}]}]
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "hold-pods") }}
spec:
  policyName: {{ $name }}-hold-pods
{{- end }}
{{- end }}
