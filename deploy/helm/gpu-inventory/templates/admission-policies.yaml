{{- /* These read the one GpuFleet: a parameter object for each node would cost every request up to half a second. */}}
{{- /* Only variables name params: elsewhere the type checker warns of it when the CRD is installed in the same step. */}}
{{- if ne .Values.admission.mode "disabled" }}
{{- range $name := .Values.admission.vendors }}
{{- $vendor := include "gpu-inventory.vendor" $name | fromYaml }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ (print $name "-enrol")) }}
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    # An unusable iGPU beside a working card is no reason to keep the node out.
    - name: unusable
      expression: >-
        object.metadata.?labels[?'{{ $vendor.ready }}'].orValue('') == 'false' &&
        object.metadata.?labels[?'gpuinventory.io/usable'].orValue('false') == 'false'
  variables:
    - name: pools
      expression: {{ print "dyn(" (toJson $.Values.admission.poolLabels) ")" | quote }}
    - name: before
      expression: oldObject.metadata.?labels.orValue({})
    - name: added
      expression: >-
        object.metadata.labels.filter(k, !(k in variables.before) ?
          k in variables.pools || k + '=' + object.metadata.labels[k] in variables.pools :
          variables.before[k] != object.metadata.labels[k] && k + '=' + object.metadata.labels[k] in variables.pools)
    - name: reason
      expression: object.metadata.labels[?'{{ $vendor.reason }}'].orValue('')
    - name: remedy
      expression: params.?status.?remedies[?variables.reason].orValue('')
  validations:
    - expression: size(variables.added) == 0
      reason: Forbidden
      messageExpression: >-
        'node ' + request.name + ' cannot join a GPU pool by the label ' + variables.added[0] + ', since it cannot run {{ $vendor.runtime }}: ' +
        variables.reason + '. ' + variables.remedy.replace('<node>', request.name)
{{- /* Each policy for pods has a twin for the templates of workloads, whose binding only ever warns. */}}
{{- range $workload := list false true }}
{{- $_ := set $vendor "workload" $workload }}
{{- $prefix := print $name ($workload | ternary "-workload" "") }}
{{- $spec := include "gpu-inventory.podSpec" $workload }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ (print $prefix "-reject")) }}
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  {{- include "gpu-inventory.gpuPods" $vendor | nindent 2 }}
  variables:
    - name: spec
      expression: {{ print "dyn(" $spec ")" | quote }}
    - name: unusable
      expression: params.?status.?unusableNodes.?{{ $name }}.orValue({})
    - name: hostnames
      expression: params.?status.?unusableHostnames.orValue({})
    - name: hostname
      expression: variables.spec.?nodeSelector[?'kubernetes.io/hostname'].orValue('')
    # A hostname label is the Node's name, unless the fleet says otherwise.
    - name: node
      expression: >-
        variables.spec.?nodeName.orValue('') != '' ? variables.spec.nodeName :
        variables.hostname in variables.hostnames ? variables.hostnames[variables.hostname] :
        variables.hostname in variables.unusable && !variables.hostnames.exists(h, variables.hostnames[h] == variables.hostname) ? variables.hostname : ''
    - name: remedy
      expression: params.?status.?remedies[?variables.unusable[variables.node]].orValue('')
  validations:
    - expression: "!(variables.node in variables.unusable)"
      reason: Forbidden
      messageExpression: >-
        'node ' + variables.node + ' cannot run {{ $vendor.runtime }}: ' + variables.unusable[variables.node] + '. ' +
        variables.remedy.replace('<node>', variables.node) +
        ' (To opt out, label the pod or its namespace gpuinventory.io/admission=skip)'
---
# Speaks up where a pod is not steered: in warn mode, and on clusters without MutatingAdmissionPolicy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ (print $prefix "-unsteered")) }}
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  {{- include "gpu-inventory.gpuPods" $vendor | nindent 2 }}
    {{- include "gpu-inventory.unpinned" $spec | nindent 4 }}
  variables:
    - name: spec
      expression: {{ print "dyn(" $spec ")" | quote }}
    - name: unusable
      expression: size(params.?status.?unusableNodes.?{{ $name }}.orValue({}))
    - name: terms
      expression: {{ include "gpu-inventory.affinityTerms" "variables.spec" }}
    # A profile's label, and a pool's hint, select usable nodes of their vendor only.
    - name: selected
      expression: >-
        variables.spec.?nodeSelector.orValue({}).exists(k, k.startsWith('profile.gpuinventory.io/')) ||
        variables.spec.?nodeSelector[?'{{ $vendor.ready }}'].orValue('false') != 'false' ||
        (variables.spec.?nodeSelector[?'gpuinventory.io/usable'].orValue('') == 'true' &&
         variables.spec.?nodeSelector[?'gpuinventory.io/vendor'].orValue('') == '{{ $name }}')
  validations:
    - expression: >-
        variables.unusable == 0 || variables.selected ||
        (size(variables.terms) > 0 && variables.terms.all(t, {{ include "gpu-inventory.termIsSafe" $vendor }}))
      messageExpression: >-
        '{{ $workload | ternary "its pods" "this pod" }} may land on a node that cannot run {{ $vendor.runtime }}, of which there are ' + string(variables.unusable) +
        '. Add to {{ $workload | ternary "their" "its" }} spec: nodeSelector: {{ print "{" $vendor.ready }}: "true"}'
{{- if eq $name "amd" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ (print $prefix "-render-group")) }}
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  {{- include "gpu-inventory.gpuPods" $vendor | nindent 2 }}
  variables:
    - name: spec
      expression: {{ print "dyn(" $spec ")" | quote }}
    - name: pod
      expression: variables.spec.?securityContext.orValue({})
    - name: nonRoot
      expression: >-
        (variables.spec.containers + variables.spec.?initContainers.orValue([]))
          .filter(c, c.?resources.?limits.orValue({}).exists(r, r.matches('{{ $vendor.resources }}')))
          .map(c, dyn(c).?securityContext.orValue({}))
          .filter(s, s.?runAsUser.or(variables.pod.?runAsUser).orValue(s.?runAsNonRoot.or(variables.pod.?runAsNonRoot).orValue(false) ? 1 : 0) != 0)
    - name: needed
      expression: params.?status.?renderGids.orValue([])
    - name: lacking
      expression: >-
        variables.needed.filter(g,
          !(g in variables.pod.?supplementalGroups.orValue([])) && g != variables.pod.?fsGroup.orValue(-1) &&
          variables.nonRoot.exists(s, g != s.?runAsGroup.or(variables.pod.?runAsGroup).orValue(-1)))
  validations:
    - expression: size(variables.lacking) == 0
      messageExpression: >-
        '{{ $workload | ternary "its non-root pods" "this non-root pod" }} cannot open /dev/kfd on some AMD nodes. Add to {{ $workload | ternary "their" "its" }} spec: securityContext: {supplementalGroups: [' +
        variables.needed.map(g, string(g)).join(', ') + ']}'
{{- end }}
{{- end }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "gpu-inventory.metadata" (list $ "profile-in-use") }}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [gpuinventory.io], apiVersions: ["*"], operations: [DELETE], resources: [gpuprofiles]}
  variables:
    - name: profile
      expression: dyn(oldObject)
    - name: pods
      expression: variables.profile.?status.?podCount.orValue(0)
  validations:
    - expression: variables.pods == 0
      messageExpression: >-
        'the profile ' + variables.profile.metadata.name + ' is selected by ' + string(variables.pods) + (variables.pods == 1 ? ' pod' : ' pods') +
        '. Its label goes with it: new pods stay Pending, and a kubelet that restarts kills running ones. Apply it again to undo that'
{{- end }}
