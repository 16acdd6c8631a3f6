{{- if ne .Values.admission.mode "disabled" }}
{{- $refusal := eq .Values.admission.mode "enforce" | ternary "Deny" "Warn" }}
{{- range $vendor := .Values.admission.vendors }}
{{- $actions := dict "reject" $refusal "enrol" $refusal "unsteered" "Warn" }}
{{- if eq $vendor "amd" }}
{{- $_ := set $actions "render-group" "Warn" }}
{{- end }}
{{- range $policy, $action := $actions }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list $ (print $vendor "-" $policy)) }}
spec:
  policyName: gpu-inventory-{{ $vendor }}-{{ $policy }}
  validationActions: [{{ $action }}, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
{{- end }}
{{- end }}
{{- end }}
