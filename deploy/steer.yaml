# Generated from the chart by deploy/generate.
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-steer
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  reinvocationPolicy: IfNeeded
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    - name: asks-for-gpus
      expression: >-
        (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
          c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$') && string(c.resources.limits[r]) != '0'))
    - name: not-pinned
      expression: >-
        object.spec.?nodeName.orValue('') == '' && !object.spec.?nodeSelector[?'kubernetes.io/hostname'].hasValue()
  variables:
    - name: terms
      expression: object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
  mutations:
    # Terms are alternatives, so each gets the requirement. An empty one matches no node, and stays so.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          (has(object.spec.affinity) ? [] : [JSONPatch{op: 'add', path: '/spec/affinity', value: {}}]) +
          (object.spec.?affinity.?nodeAffinity.hasValue() ? [] : [JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity', value: {}}]) +
          (size(variables.terms) > 0 ? [] :
            [JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution', value: {'nodeSelectorTerms': [{'matchExpressions': [{'key': dyn('gpuinventory.io/rocm.ready'), 'operator': dyn('NotIn'), 'values': dyn(['false'])}]}]}}]) +
          variables.terms.transformList(i, t,
            (has(t.matchExpressions) || has(t.matchFields)) && !t.?matchExpressions.orValue([]).exists(e, e.key == 'gpuinventory.io/rocm.ready' && (e.operator == 'NotIn' ? 'false' in e.values : e.operator == 'In' && !('false' in e.values))),
            has(t.matchExpressions) ?
              JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/' + string(i) + '/matchExpressions/-', value: {'key': dyn('gpuinventory.io/rocm.ready'), 'operator': dyn('NotIn'), 'values': dyn(['false'])}} :
              JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/' + string(i) + '/matchExpressions', value: [{'key': dyn('gpuinventory.io/rocm.ready'), 'operator': dyn('NotIn'), 'values': dyn(['false'])}]}) +
          (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) +
          [JSONPatch{op: 'add', path: '/metadata/annotations/gpuinventory.io~1steered', value: 'away from nodes with gpuinventory.io/rocm.ready=false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: gpu-inventory-image-steer
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  reinvocationPolicy: IfNeeded
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    - name: asks-for-gpus
      expression: >-
        (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
          c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$|^nvidia[.]com/(gpu|gpu[.].+|mig-.+)$') && string(c.resources.limits[r]) != '0'))
    # A kubelet would fail a pod that is bound to it and lacks the label, so that one is only warned.
    - name: not-bound
      expression: object.spec.?nodeName.orValue('') == ''
  variables:
    - name: spec
      expression: "dyn(object.spec)"
    - name: steered
      expression: params.?status.?steeredImages.orValue({})
    - name: lacking
      expression: >-
        (variables.spec.containers + variables.spec.?initContainers.orValue([]))
          .filter(c, c.?image.orValue('') in variables.steered && c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$|^nvidia[.]com/(gpu|gpu[.].+|mig-.+)$')))
          .map(c, 'profile.gpuinventory.io/' + variables.steered[c.image])
          .filter(label, !variables.spec.?nodeSelector[?label].hasValue())
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          (size(variables.lacking) == 0 || has(object.spec.nodeSelector) ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {}}]) +
          variables.lacking.map(label, JSONPatch{op: 'add', path: '/spec/nodeSelector/' + jsonpatch.escapeKey(label), value: 'true'})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-amd-steer
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-amd-steer
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-image-steer
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-image-steer
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
