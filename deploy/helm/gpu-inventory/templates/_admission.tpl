{{/* Takes a vendor. The patterns are those of Vendor.java. */}}
{{- define "gpu-inventory.vendor" -}}
{{- if eq . "amd" -}}
{runtime: ROCm, ready: gpuinventory.io/rocm.ready, reason: gpuinventory.io/rocm.reason, resources: '^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$'}
{{- else -}}
{runtime: CUDA, ready: gpuinventory.io/cuda.ready, reason: gpuinventory.io/cuda.reason, resources: '^nvidia[.]com/(gpu|gpu[.].+|mig-.+)$'}
{{- end }}
{{- end }}

{{/* Matches the creation of a vendor's GPU pods, unless they or their namespace opt out. Takes the vendor's table. */}}
{{- define "gpu-inventory.gpuPods" -}}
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
        c.?resources.?limits.orValue({}).exists(r, r.matches('{{ .resources }}') && string(c.resources.limits[r]) != '0'))
{{- end }}

{{/* One more match condition. A restarted kubelet would fail a pinned pod that carries an affinity. */}}
{{- define "gpu-inventory.unpinned" -}}
- name: not-pinned
  expression: object.spec.?nodeName.orValue('') == '' && !object.spec.?nodeSelector[?'kubernetes.io/hostname'].hasValue()
{{- end }}

{{- define "gpu-inventory.affinityTerms" -}}
object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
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
