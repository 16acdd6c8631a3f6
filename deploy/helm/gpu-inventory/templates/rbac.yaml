{{- $name := include "gpu-inventory.name" . }}
{{- $namespace := include "gpu-inventory.namespace" . }}
{{- $accounts := dict "labeller" (include "gpu-inventory.account" (list . "labeller")) "operator" (include "gpu-inventory.account" (list . "operator")) }}
{{- if eq $accounts.labeller $accounts.operator }}
{{- fail "labeller.serviceAccount.name and operator.serviceAccount.name must differ: the labeller's token is on every node" }}
{{- end }}
{{- range $component, $account := $accounts }}
{{- $settings := (index $.Values $component).serviceAccount | default dict }}
{{- if dig "create" true $settings }}
{{- $object := include "gpu-inventory.metadata" (list $ $component "namespaced") | fromYaml }}
{{- $_ := set $object.metadata "name" $account }}
{{- with $settings.annotations }}
{{- $_ := set $object.metadata "annotations" . }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
{{ toYaml $object }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "gpu-inventory.metadata" (list $ $component) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-{{ $component }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $namespace }}}
{{- end }}
---
# RBAC cannot say "its own Node". The policy gpu-inventory-confine-labeller does.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "labeller") }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch{{ if not .Values.labeller.nfdFeaturesDir }}, patch{{ end }}]}
  # Some clusters ask for delete of whoever changes an owner, as the labeller does when its Node registers again.
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories/status], verbs: [patch]}
  # Whether DRA offers a GPU that no device plugin does.
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses], resourceNames: [gpu.amd.com, gpu.nvidia.com], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "operator") }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  # GpuFailed goes on the pod, in its namespace.
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], resourceNames: [nvidia], verbs: [list, watch]}
  # Hints name products only where there is Kueue.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [resourceflavors.kueue.x-k8s.io], verbs: [list, watch]}
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpuprofiles], verbs: [list, watch]}
  - {apiGroups: [gpuinventory.io], resources: [gpufleets], verbs: [list, watch, create]}
  - {apiGroups: [gpuinventory.io], resources: [gpupools], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpufleets/status, gpupools/status, gpuprofiles/status], verbs: [patch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices, resourceclaims], verbs: [list, watch]}
  # The policy gpu-inventory-confine-operator keeps these to its own. Some clusters ask for delete of whoever changes an owner.
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch, create, patch, delete]}
  # With taintDevices off it still deletes the rules that it once made.
  - {apiGroups: [resource.k8s.io], resources: [devicetaintrules], verbs: [list, watch, delete{{ if .Values.operator.taintDevices }}, create, patch{{ end }}]}
---
# Events about Nodes live in the namespace "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "gpu-inventory.object" (dict "root" . "name" "events" "namespace" "default") }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "gpu-inventory.object" (dict "root" . "name" "events" "namespace" "default") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-events}
subjects:
  - {kind: ServiceAccount, name: {{ $accounts.labeller }}, namespace: {{ quote $namespace }}}
{{- if gt (int .Values.operator.replicas) 1 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "gpu-inventory.metadata" (list . "lease" "namespaced") }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [gpu-inventory-operator], verbs: [get, patch, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "gpu-inventory.metadata" (list . "lease" "namespaced") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-lease}
subjects:
  - {kind: ServiceAccount, name: {{ $accounts.operator }}, namespace: {{ quote $namespace }}}
{{- end }}
