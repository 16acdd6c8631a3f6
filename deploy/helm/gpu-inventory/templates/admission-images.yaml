{{- /* For profiles with steerPods. */}}
{{- if ne .Values.admission.mode "disabled" }}
{{- $api := include "gpu-inventory.steeringApi" . }}
{{- range $workload := list false true }}
{{- $any := include "gpu-inventory.anyVendor" $workload | fromYaml }}
{{- $name := $workload | ternary "image-workload-unsteered" "image-unsteered" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ $name) }}
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  {{- include "gpu-inventory.gpuPods" $any | nindent 2 }}
  variables:
    {{- include "gpu-inventory.lackingProfiles" $any | nindent 4 }}
  validations:
    - expression: size(variables.lacking) == 0{{ if and $workload $api }} || variables.spec.?nodeName.orValue('') == ''{{ end }}
      messageExpression: >-
        '{{ $workload | ternary "its pods" "this pod" }} may land on a node whose GPUs the image has no code for. ' +
        'Add to {{ $workload | ternary "their" "its" }} spec: nodeSelector: {' + variables.lacking[0] + ': "true"}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list $ $name) }}
spec:
  policyName: {{ include "gpu-inventory.name" $ }}-{{ $name }}
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
{{- end }}
{{- end }}
