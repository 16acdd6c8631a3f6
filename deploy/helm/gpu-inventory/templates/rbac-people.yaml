# These are bound to no one. Our kinds belong to no namespace, so each counts only in a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.object" (dict "root" . "name" "viewer" "labels" (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) }}
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpupools, gpufleets, gpuprofiles, gpurepairs], verbs: [get, list, watch]}
---
# All that explain and status read. It shows every pod's spec, with its environment.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "explain") }}
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpupools, gpufleets, gpuprofiles, gpurepairs, gpuimages], verbs: [get, list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [nodes, pods], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets, replicasets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get]}
  - {apiGroups: [kubeflow.org], resources: [pytorchjobs, mpijobs], verbs: [get]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get]}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get]}
  - {apiGroups: [ray.io], resources: [rayclusters, rayjobs], verbs: [get]}
  - {apiGroups: [serving.kserve.io], resources: [inferenceservices], verbs: [get]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices, resourceclaims, resourceclaimtemplates, deviceclasses, devicetaintrules], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "gpu-inventory.metadata" (list . "profile-editor") }}
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuprofiles], verbs: [get, list, watch, create, update, patch, delete]}
