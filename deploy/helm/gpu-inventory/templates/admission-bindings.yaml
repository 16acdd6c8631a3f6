{{- if ne .Values.admission.mode "disabled" }}
{{- $refusal := eq .Values.admission.mode "enforce" | ternary "Deny" "Warn" }}
{{- range $vendor := .Values.admission.vendors }}
{{- $actions := dict "reject" $refusal "enrol" $refusal "unsteered" "Warn" "workload-reject" "Warn" }}
{{- /* A template says nothing of the affinity that its pods are going to be given. */}}
{{- if not (include "gpu-inventory.steeringApi" $) }}
{{- $_ := set $actions "workload-unsteered" "Warn" }}
{{- end }}
{{- if eq $vendor "amd" }}
{{- $_ := merge $actions (dict "render-group" "Warn" "workload-render-group" "Warn") }}
{{- end }}
{{- range $policy, $action := $actions }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list $ (print $vendor "-" $policy)) }}
spec:
  policyName: {{ include "gpu-inventory.name" $ }}-{{ $vendor }}-{{ $policy }}
  validationActions: [{{ $action }}, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
{{- end }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "profile-in-use") }}
spec:
  policyName: {{ include "gpu-inventory.name" . }}-profile-in-use
  validationActions: [Warn, Audit]
{{- end }}
