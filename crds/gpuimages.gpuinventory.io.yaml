# Generated from the Java types by: mvn test -pl crds -Dgenerate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpuimages.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    kind: GpuImage
    categories:
    - gpu-inventory
    plural: gpuimages
    singular: gpuimage
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.reference
      name: Image
      priority: 0
      type: string
    - jsonPath: .status.verdict
      name: Verdict
      priority: 0
      type: string
    - jsonPath: .status.podCount
      name: Pods
      priority: 0
      type: integer
    - jsonPath: .status.nodeCount
      name: Nodes
      priority: 0
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      priority: 0
      type: string
    - jsonPath: .status.builtFor
      name: Targets
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What one image has code for. The operator makes it for the images
          of profiles and GPU pods. Delete it to have the image read again.
        properties:
          spec:
            description: What this GpuImage is about.
            properties:
              reference:
                description: The image's full name, with its registry and its tag
                  or digest.
                type: string
              requestedBy:
                description: The namespace against whose limit it counts. Absent if
                  a profile asked for it.
                type: string
            type: object
          status:
            description: What was observed.
            properties:
              builtFor:
                description: The targets of the files that decide.
                items:
                  type: string
                type: array
              conditions:
                description: 'Ready: the image has been read.'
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
              cudaCompat:
                description: True if it carries cuda-compat, with which it may run
                  on an older driver.
                type: boolean
              cudaVersion:
                description: The CUDA that they were built with.
                type: string
              digest:
                description: What the name resolved to. Absent until the image has
                  been read.
                type: string
              failure:
                description: Why the last scan failed. An earlier answer still holds.
                properties:
                  count:
                    description: How many scans in a row have failed.
                    maximum: 2.147483647E9
                    minimum: 0.0
                    type: integer
                  message:
                    description: What went wrong.
                    type: string
                  reason:
                    description: In one word, such as RegistryRefused.
                    type: string
                  retryAt:
                    description: When it is tried again, if something still waits
                      for the image.
                    type: string
                  startedAt:
                    description: When that scan began.
                    type: string
                required:
                - message
                - reason
                - retryAt
                - startedAt
                type: object
              message:
                description: Which files decide, or why none does.
                type: string
              nodeCount:
                description: Nodes whose GPUs and driver can run it, healthy or not.
                  Absent unless the verdict is HasCode.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              podCount:
                description: GPU pods that use it and have not finished. Absent without
                  discovery.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              readAt:
                description: When the name last resolved to the digest.
                type: string
              scan:
                description: The scan that is running now.
                properties:
                  job:
                    description: Its Job, in the operator's namespace.
                    type: string
                  startedAt:
                    description: When it began.
                    type: string
                required:
                - job
                - startedAt
                type: object
              scanner:
                description: The version of the rules by which it was read.
                type: string
              unusedSince:
                description: Since when no pod or profile has used it. It is deleted
                  seven days later.
                type: string
              verdict:
                description: HasCode; NoGpuCode; or Unknown, where it may run on more
                  GPUs than builtFor says. Only HasCode steers pods.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
