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
---
# The pods of a workload that is applied together with the profile are made before the fleet knows of it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "profile-not-steering-yet") }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [gpuinventory.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [gpuprofiles]}
  validations:
    - expression: >-
        !object.?spec.?steerPods.orValue(false) || (request.operation == 'UPDATE' && oldObject.?spec.?steerPods.orValue(false))
      messageExpression: >-
        'pods that are made before this profile steers may land on any GPU. Apply them after: kubectl wait --for=condition=Steering gpuprofile/' +
        object.metadata.name + '. In a namespace labelled gpuinventory.io/steer-by-image=true, with images.discover, there is no need to wait'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "profile-not-steering-yet") }}
spec:
  policyName: {{ include "gpu-inventory.name" . }}-profile-not-steering-yet
  validationActions: [Warn]
{{- end }}
