{{- range $component := list "labeller" "operator" }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "gpu-inventory.metadata" (list $ $component "namespaced") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "gpu-inventory.metadata" (list $ $component) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpu-inventory-{{ $component }}}
subjects:
  - {kind: ServiceAccount, name: gpu-inventory-{{ $component }}, namespace: {{ $.Release.Namespace }}}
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "operator") }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], resourceNames: [nvidia], verbs: [list, watch]}
  # Hints name products only where there is Kueue.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [resourceflavors.kueue.x-k8s.io], verbs: [list, watch]}
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpuprofiles], verbs: [list, watch]}
  - {apiGroups: [gpuinventory.io], resources: [gpufleets], verbs: [list, watch, create]}
  - {apiGroups: [gpuinventory.io], resources: [gpupools], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpufleets/status, gpupools/status, gpuprofiles/status], verbs: [patch]}
---
# Events about Nodes live in the namespace "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "gpu-inventory.metadata" (list . "events") }}
  namespace: default
rules:
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "gpu-inventory.metadata" (list . "events") }}
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpu-inventory-events}
subjects:
  - {kind: ServiceAccount, name: gpu-inventory-labeller, namespace: {{ .Release.Namespace }}}
  - {kind: ServiceAccount, name: gpu-inventory-operator, namespace: {{ .Release.Namespace }}}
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
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpu-inventory-lease}
subjects:
  - {kind: ServiceAccount, name: gpu-inventory-operator, namespace: {{ .Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "viewer") }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpupools, gpufleets, gpuprofiles], verbs: [get, list, watch]}
