# A labeller's token is on every node. Whoever takes one gets no more than that node's own labels and inventory.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "confine-labeller") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [nodes, nodes/status]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [events]}
      - {apiGroups: [gpuinventory.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [gpuinventories, gpuinventories/status]}
  matchConditions:
    - name: is-labeller
      expression: request.userInfo.username == 'system:serviceaccount:{{ include "gpu-inventory.namespace" . }}:{{ include "gpu-inventory.account" (list . "labeller") }}'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][0].orValue('')
    - name: resource
      expression: request.resource.resource
    - name: new
      expression: "dyn(request.operation == 'DELETE' ? oldObject : object)"
    - name: old
      expression: "dyn(request.operation == 'CREATE' ? object : oldObject)"
    - name: subject
      expression: "variables.resource == 'events' ? variables.new.involvedObject.name : variables.new.metadata.name"
    - name: changedLabels
      expression: >-
        variables.new.metadata.?labels.orValue({}).filter(k, variables.old.metadata.?labels[?k] != variables.new.metadata.?labels[?k]) +
        variables.old.metadata.?labels.orValue({}).filter(k, !variables.new.metadata.?labels[?k].hasValue())
  validations:
    - expression: variables.node != ''
      reason: Forbidden
      message: a labeller's token must be bound to a pod on a node
    - expression: variables.subject == variables.node
      reason: Forbidden
      messageExpression: "'the labeller on ' + variables.node + ' may not write about ' + variables.subject"
    - expression: >-
        variables.resource != 'nodes' || variables.changedLabels.all(k, k.startsWith('gpuinventory.io/')
        {{- range .Values.labeller.compat }} ||
          k.matches('^({{ include "gpu-inventory.peerKeys" . }})$')
        {{- end }})
      reason: Forbidden
      message: a labeller may change only labels under gpuinventory.io/{{ if .Values.labeller.compat }} and those of --compat{{ end }}
    - expression: >-
        variables.resource != 'nodes' || (request.operation == 'UPDATE' && request.?subResource.orValue('') == '' &&
          variables.new.?spec == variables.old.?spec &&
          variables.new.metadata.?annotations == variables.old.metadata.?annotations &&
          variables.new.metadata.?finalizers == variables.old.metadata.?finalizers &&
          variables.new.metadata.?ownerReferences == variables.old.metadata.?ownerReferences)
      reason: Forbidden
      message: a labeller may change nothing of its Node but labels
    - expression: >-
        variables.resource != 'gpuinventories' || (variables.new.metadata.?finalizers == variables.old.metadata.?finalizers &&
          (request.operation != 'CREATE' || !has(variables.new.metadata.finalizers)) &&
          variables.new.metadata.?ownerReferences.orValue([]).all(o, o.kind == 'Node' && o.name == variables.node))
      reason: Forbidden
      message: an inventory is owned by its Node alone, and a labeller gives it no finalizer
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "confine-labeller") }}
spec:
  policyName: {{ include "gpu-inventory.name" . }}-confine-labeller
  validationActions: [Deny]
---
# RBAC cannot say "its own objects". A class can hand out any device, and a rule can evict every pod that has one.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list . "confine-operator") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [deviceclasses, devicetaintrules]}
  matchConditions:
    - name: is-operator
      expression: request.userInfo.username == 'system:serviceaccount:{{ include "gpu-inventory.namespace" . }}:{{ include "gpu-inventory.account" (list . "operator") }}'
  variables:
    - name: it
      expression: "dyn(request.operation == 'DELETE' ? oldObject : object)"
  validations:
    - expression: request.resource.resource != 'deviceclasses' || variables.it.metadata.name.endsWith('.profile.gpuinventory.io')
      reason: Forbidden
      message: the operator may write only the DeviceClasses of profiles
    - expression: >-
        request.resource.resource != 'devicetaintrules' || (variables.it.metadata.name.startsWith('gpu-inventory-') &&
          (request.operation == 'DELETE' || (variables.it.spec.taint.effect == 'NoSchedule' &&
            variables.it.spec.?deviceSelector.?driver.orValue('') in ['gpu.amd.com', 'gpu.nvidia.com'] &&
            variables.it.spec.?deviceSelector.?pool.hasValue() && variables.it.spec.?deviceSelector.?device.hasValue())))
      reason: Forbidden
      message: the operator may write only its own NoSchedule rules, each for one GPU device
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "gpu-inventory.metadata" (list . "confine-operator") }}
spec:
  policyName: {{ include "gpu-inventory.name" . }}-confine-operator
  validationActions: [Deny]
