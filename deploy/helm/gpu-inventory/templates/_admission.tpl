{{/* Takes a vendor. The patterns are those of Vendor.java. */}}
{{- define "gpu-inventory.vendor" -}}
{{- if eq . "amd" -}}
{runtime: ROCm, ready: gpuinventory.io/rocm.ready, reason: gpuinventory.io/rocm.reason, resources: '^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$'}
{{- else -}}
{runtime: CUDA, ready: gpuinventory.io/cuda.ready, reason: gpuinventory.io/cuda.reason, resources: '^nvidia[.]com/(gpu|gpu[.].+|mig-.+)$'}
{{- end }}
{{- end }}

{{/* The CEL for the spec of a pod, or with true for that of a workload's template. */}}
{{- define "gpu-inventory.podSpec" -}}
{{ . | ternary "(has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec" "object.spec" }}
{{- end }}

{{/* Matches a vendor's GPU pods or workloads, unless they or their namespace opt out. Takes the vendor's table, with "workload". */}}
{{- define "gpu-inventory.gpuPods" -}}
{{- $spec := include "gpu-inventory.podSpec" .workload -}}
failurePolicy: Ignore
matchConstraints:
  resourceRules:
    {{- if .workload }}
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets]}
    - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs, cronjobs]}
    {{- else }}
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    {{- end }}
  namespaceSelector:
    matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  objectSelector:
    matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
matchConditions:
  - name: asks-for-gpus
    expression: >-
      ({{ $spec }}.containers + {{ $spec }}.?initContainers.orValue([])).exists(c,
        c.?resources.?limits.orValue({}).exists(r, r.matches('{{ .resources }}') && string(c.resources.limits[r]) != '0'))
  {{- if .workload }}
  - name: pods-do-not-opt-out
    expression: >-
      {{ trimSuffix ".spec" $spec }}.?metadata.?labels[?'gpuinventory.io/admission'].orValue('') != 'skip'
  {{- end }}
{{- end }}

{{/* One more match condition, for the CEL of a spec. A restarted kubelet would fail a pinned pod that carries an affinity. */}}
{{- define "gpu-inventory.unpinned" -}}
- name: not-pinned
  expression: >-
    {{ . }}.?nodeName.orValue('') == '' && !{{ . }}.?nodeSelector[?'kubernetes.io/hostname'].hasValue()
{{- end }}

{{/* Takes the CEL of a spec. */}}
{{- define "gpu-inventory.affinityTerms" -}}
{{ . }}.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
{{- end }}

{{/* A table like a vendor's, for the GPUs of both. Takes whether it is for workloads. */}}
{{- define "gpu-inventory.anyVendor" -}}
{{ toYaml (dict "workload" . "resources" (print (include "gpu-inventory.vendor" "amd" | fromYaml).resources "|" (include "gpu-inventory.vendor" "nvidia" | fromYaml).resources)) }}
{{- end }}

{{/* The variable "lacking": the profiles that steer an image of the spec, and that it does not select. Takes the table above. */}}
{{- define "gpu-inventory.lackingProfiles" -}}
- name: spec
  expression: {{ print "dyn(" (include "gpu-inventory.podSpec" .workload) ")" | quote }}
- name: steered
  expression: params.?status.?steeredImages.orValue({})
- name: lacking
  expression: >-
    (variables.spec.containers + variables.spec.?initContainers.orValue([]))
      .filter(c, c.?image.orValue('') in variables.steered && c.?resources.?limits.orValue({}).exists(r, r.matches('{{ .resources }}')))
      .map(c, 'profile.gpuinventory.io/' + variables.steered[c.image])
      .filter(label, !variables.spec.?nodeSelector[?label].hasValue())
{{- end }}

{{/* The API version in which pods are steered; empty if they are not. */}}
{{- define "gpu-inventory.steeringApi" -}}
{{- if eq .Values.admission.mode "enforce" }}{{ include "gpu-inventory.mutatingApi" . }}{{ end }}
{{- end }}

{{/* The API version of MutatingAdmissionPolicy; empty where the cluster lacks it, or admission.steering is off. YAML reads a bare off as false. */}}
{{- define "gpu-inventory.mutatingApi" -}}
{{- $choice := dig "steering" "auto" .Values.admission | toString }}
{{- if not (has $choice (list "off" "false")) }}
{{- if ne $choice "auto" -}}
admissionregistration.k8s.io/{{ base $choice }}
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" -}}
admissionregistration.k8s.io/v1
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
admissionregistration.k8s.io/v1beta1
{{- end }}
{{- end }}
{{- end }}

{{/* Whether the term t keeps a pod off unusable nodes already. Takes the vendor's table. */}}
{{- define "gpu-inventory.termIsSafe" -}}
t.?matchExpressions.orValue([]).exists(e, e.key == '{{ .ready }}' && (e.operator == 'NotIn' ? 'false' in e.values : e.operator == 'In' && !('false' in e.values)))
{{- end }}

{{/* Takes a vendor. The patterns are those of PeerKeys.java. */}}
{{- define "gpu-inventory.peerKeys" -}}
{{- if eq . "nvidia" -}}
nvidia[.]com/(cuda[.](driver|runtime)(-version)?[.][a-z]+|mig[.](capable|strategy)|mps[.]capable|gpu[.](machine|family|mode|clique|compute[.][a-z]+)|(gpu|mig-[0-9][a-z0-9.-]+)[.](product|count|memory|replicas|sharing-strategy|multiprocessors|(slices|engines)[.][a-z]+))
{{- else -}}
(beta[.])?amd[.]com/gpu[.](device-id|product-name|vram|simd-count|cu-count|family)([.].+)?|amd[.]com/gpu[.](driver-version|driver-src-version|compute-memory-partition|(compute|memory)-partitioning-supported)
{{- end }}
{{- end }}
