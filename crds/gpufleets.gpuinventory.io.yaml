# Generated from the Java types by: mvn test -pl crds -Dgenerate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpufleets.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    kind: GpuFleet
    categories:
    - gpu-inventory
    plural: gpufleets
    singular: gpufleet
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      priority: 0
      type: string
    - jsonPath: .status.nodeCount
      name: Nodes
      priority: 0
      type: integer
    - jsonPath: .status.gpuCount
      name: GPUs
      priority: 0
      type: integer
    - jsonPath: .status.usableGpuCount
      name: Usable
      priority: 0
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: All the GPUs of the cluster at a glance. The operator makes one,
          named cluster.
        properties:
          spec:
            description: What this GpuFleet is about.
            type: object
          status:
            description: What was observed.
            properties:
              buildTargets:
                description: What to build an image for, so that it runs on every
                  node.
                properties:
                  conflict:
                    description: Why there is no such CUDA, where there is none.
                    type: string
                  cudaVersion:
                    description: The newest CUDA that compiles every target and that
                      every node runs.
                    type: string
                  pytorchRocmArch:
                    description: The value for PYTORCH_ROCM_ARCH.
                    type: string
                  torchCudaArchList:
                    description: The value for TORCH_CUDA_ARCH_LIST.
                    type: string
                type: object
              conditions:
                description: 'Ready: some GPU is usable.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that was judged.
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              drivers:
                description: The driver versions in use.
                items:
                  properties:
                    cudaVersion:
                      description: The CUDA version of an NVIDIA driver.
                      type: string
                    nodeCount:
                      description: How many nodes run it.
                      maximum: 2.147483647E9
                      minimum: 0.0
                      type: integer
                    vendor:
                      description: amd or nvidia.
                      type: string
                    version:
                      description: The driver's version.
                      type: string
                  type: object
                type: array
              gpuCount:
                description: Physical GPUs, usable or not.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              nodeCount:
                description: Nodes that have GPUs.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              operatorProblems:
                description: 'What the operator cannot watch, judge, write or read:
                  the first 20.'
                items:
                  properties:
                    message:
                      description: The specifics.
                      type: string
                    reason:
                      description: KindNotWatched, NodeNotJudged, WriteDelayed or
                        ObjectUnreadable.
                      type: string
                    subject:
                      description: The kind or the object that it concerns.
                      type: string
                  required:
                  - reason
                  type: object
                type: array
              problems:
                description: What is wrong, by reason.
                items:
                  properties:
                    count:
                      description: How many nodes have it.
                      maximum: 2.147483647E9
                      minimum: 0.0
                      type: integer
                    details:
                      additionalProperties:
                        type: string
                      description: 'For OddOneOut: how each node differs from its
                        peers, for the first 50.'
                      type: object
                    examples:
                      description: The first few of them.
                      items:
                        type: string
                      type: array
                    reason:
                      description: The reason of a finding, NotReporting or OddOneOut.
                      type: string
                    remedy:
                      description: What to do. What differs between the nodes is in
                        angle brackets.
                      type: string
                  required:
                  - reason
                  type: object
                type: array
              remedies:
                additionalProperties:
                  type: string
                description: Reason to remedy, for the reasons in unusableNodes.
                type: object
              renderGids:
                description: The groups that non-root pods need on the usable AMD
                  nodes.
                items:
                  type: integer
                type: array
              steeredImages:
                additionalProperties:
                  type: string
                description: Image to profile, in each spelling, for the profiles
                  that steer pods. The admission policies read it.
                type: object
              unusableHostnames:
                additionalProperties:
                  type: string
                description: Hostname label to node, for those of the unusable nodes
                  where the two differ.
                type: object
              unusableNodes:
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: Vendor to node to reason, where cuda.ready or rocm.ready
                  is false. The admission policies read it.
                type: object
              unusableNodesOmitted:
                description: How many entries unusableNodes lacks, because they would
                  not fit. Admission does not know of those.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              usableGpuCount:
                description: Those that are usable.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: there is one GpuFleet, named cluster, and the operator makes it
          rule: self.metadata.name == 'cluster'
    served: true
    storage: true
    subresources:
      status: {}
