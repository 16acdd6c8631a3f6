{{- /* Denying the Binding would not do: the scheduler picks the same node again. */}}
{{- $api := include "gpu-inventory.steeringApi" . }}
{{- if and (not $api) (eq .Values.admission.mode "enforce") (eq (dig "steering" "auto" .Values.admission | toString) "auto") }}
# Steering is left out: Helm sees no MutatingAdmissionPolicy, and helm template sees no cluster. Where the cluster has
# that API, set admission.steering to its version, such as admissionregistration.k8s.io/v1.
{{- end }}
{{- if $api }}
{{- range $name := .Values.admission.vendors }}
{{- $vendor := include "gpu-inventory.vendor" $name | fromYaml }}
{{- $notFalse := printf "{'key': dyn('%s'), 'operator': dyn('NotIn'), 'values': dyn(['false'])}" $vendor.ready }}
{{- $required := "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution" }}
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ (print $name "-steer")) }}
spec:
  reinvocationPolicy: IfNeeded
  {{- include "gpu-inventory.gpuPods" (set $vendor "workload" false) | nindent 2 }}
    {{- include "gpu-inventory.unpinned" "object.spec" | nindent 4 }}
  variables:
    - name: terms
      expression: {{ include "gpu-inventory.affinityTerms" "object.spec" }}
  mutations:
    # Terms are alternatives, so each gets the requirement. An empty one matches no node, and stays so.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          (has(object.spec.affinity) ? [] : [JSONPatch{op: 'add', path: '/spec/affinity', value: {}}]) +
          (object.spec.?affinity.?nodeAffinity.hasValue() ? [] : [JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity', value: {}}]) +
          (size(variables.terms) > 0 ? [] :
            [JSONPatch{op: 'add', path: '{{ $required }}', value: {'nodeSelectorTerms': [{'matchExpressions': [{{ $notFalse }}]}]}}]) +
          variables.terms.transformList(i, t,
            (has(t.matchExpressions) || has(t.matchFields)) && !{{ include "gpu-inventory.termIsSafe" $vendor }},
            has(t.matchExpressions) ?
              JSONPatch{op: 'add', path: '{{ $required }}/nodeSelectorTerms/' + string(i) + '/matchExpressions/-', value: {{ $notFalse }}} :
              JSONPatch{op: 'add', path: '{{ $required }}/nodeSelectorTerms/' + string(i) + '/matchExpressions', value: [{{ $notFalse }}]}) +
          (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) +
          [JSONPatch{op: 'add', path: '/metadata/annotations/gpuinventory.io~1steered', value: 'away from nodes with {{ $vendor.ready }}=false'}]
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list $ (print $name "-steer")) }}
spec:
  policyName: {{ include "gpu-inventory.name" $ }}-{{ $name }}-steer
{{- end }}
{{- end }}
{{- /* For profiles with steerPods. */}}
{{- if $api }}
{{- $any := include "gpu-inventory.anyVendor" false | fromYaml }}
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "image-steer") }}
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  reinvocationPolicy: IfNeeded
  {{- include "gpu-inventory.gpuPods" $any | nindent 2 }}
    # A kubelet would fail a pod that is bound to it and lacks the label, so that one is only warned.
    - name: not-bound
      expression: object.spec.?nodeName.orValue('') == ''
  variables:
    {{- include "gpu-inventory.lackingProfiles" $any | nindent 4 }}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          (size(variables.lacking) == 0 || has(object.spec.nodeSelector) ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {}}]) +
          variables.lacking.map(label, JSONPatch{op: 'add', path: '/spec/nodeSelector/' + jsonpatch.escapeKey(label), value: 'true'})
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "image-steer") }}
spec:
  policyName: {{ include "gpu-inventory.name" . }}-image-steer
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
{{- end }}
