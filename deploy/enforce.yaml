# Generated from the chart by deploy/generate.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-enrol
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-enrol
  validationActions: [Deny, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-reject
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-reject
  validationActions: [Deny, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-render-group
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-render-group
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-unsteered
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-workload-reject
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-workload-reject
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-workload-render-group
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-workload-render-group
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-workload-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-workload-unsteered
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-profile-in-use
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-profile-in-use
  validationActions: [Warn, Audit]
