# Generated from the Java types by: mvn test -pl crds -Dgenerate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpupools.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    kind: GpuPool
    categories:
    - gpu-inventory
    plural: gpupools
    shortNames:
    - gipool
    singular: gpupool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      priority: 0
      type: string
    - jsonPath: .spec.arch
      name: Arch
      priority: 0
      type: string
    - jsonPath: .status.nodeCount
      name: Nodes
      priority: 0
      type: integer
    - jsonPath: .status.availableNodeCount
      name: Available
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
    - jsonPath: .status.freeDevices
      name: Free
      priority: 0
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A set of interchangeable GPU nodes, and how to get a pod onto
          them. Made by the operator.
        properties:
          spec:
            description: What this GpuPool is about.
            properties:
              arch:
                description: The nodes' arch label.
                type: string
              memoryTier:
                description: The nodes' memory-tier label.
                type: string
              oversubscribed:
                description: The nodes' oversubscribed label.
                type: boolean
              partitioning:
                description: The nodes' partitioning label.
                type: string
              product:
                description: The nodes' product label.
                type: string
              vendor:
                description: The nodes' vendor label.
                type: string
            type: object
          status:
            description: What was observed.
            properties:
              availableNodeCount:
                description: Those that are Ready, not cordoned, and have a current
                  inventory.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              conditions:
                description: 'Ready: a node is available and usable.'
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
              freeDevices:
                description: Devices that are offered, usable and not held, on available
                  nodes. Absent where nothing is advertised.
                type: integer
              gpuCount:
                description: Physical GPUs that the pool's nodes offer, usable or
                  not.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              hints:
                description: How to get a pod here, for each resource that the usable
                  nodes advertise.
                items:
                  properties:
                    claimTemplate:
                      description: 'Under DRA, apply this in the pod''s namespace,
                        and give the container resources.claims: [{name: gpu}].'
                      properties:
                        apiVersion:
                          description: resource.k8s.io/v1.
                          type: string
                        kind:
                          description: ResourceClaimTemplate.
                          type: string
                        metadata:
                          description: Its name, which the hint's podSpec uses.
                          properties:
                            name:
                              description: The template's name.
                              type: string
                          type: object
                        spec:
                          description: What each pod gets.
                          properties:
                            spec:
                              description: The claim that is made for each pod.
                              properties:
                                devices:
                                  description: The devices that it asks for.
                                  properties:
                                    requests:
                                      description: All of these must be met.
                                      items:
                                        properties:
                                          exactly:
                                            description: What will do.
                                            properties:
                                              count:
                                                description: How many devices.
                                                maximum: 2.147483647E9
                                                minimum: 0.0
                                                type: integer
                                              deviceClassName:
                                                description: The class that the devices
                                                  are of.
                                                type: string
                                              selectors:
                                                description: What else they must meet.
                                                items:
                                                  properties:
                                                    cel:
                                                      description: A rule in CEL.
                                                      properties:
                                                        expression:
                                                          description: True of a device
                                                            that will do.
                                                          type: string
                                                      type: object
                                                  type: object
                                                type: array
                                            type: object
                                          name:
                                            description: The request's name.
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                              type: object
                          type: object
                      type: object
                    deviceClassName:
                      description: Under DRA, the DeviceClass to claim in the place
                        of a resource.
                      type: string
                    env:
                      description: Add this to the container's env.
                      items:
                        properties:
                          name:
                            description: The variable's name.
                            type: string
                          value:
                            description: Its value.
                            type: string
                        required:
                        - name
                        - value
                        type: object
                      type: array
                    freeDevices:
                      description: How many of this resource are free on available
                        nodes.
                      type: integer
                    podSpec:
                      description: Merge this into the pod's spec.
                      properties:
                        affinity:
                          description: What a nodeSelector cannot say, or a queue
                            would ignore.
                          properties:
                            nodeAffinity:
                              description: Rules on node labels.
                              properties:
                                requiredDuringSchedulingIgnoredDuringExecution:
                                  description: What a node must meet.
                                  properties:
                                    nodeSelectorTerms:
                                      description: A node must meet one of these.
                                      items:
                                        properties:
                                          matchExpressions:
                                            description: A node must meet all of these.
                                            items:
                                              properties:
                                                key:
                                                  description: The label's key.
                                                  type: string
                                                operator:
                                                  description: In, NotIn, Gt or DoesNotExist.
                                                  type: string
                                                values:
                                                  description: The values, for In,
                                                    NotIn and Gt.
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                        type: object
                                      type: array
                                  type: object
                              type: object
                          type: object
                        nodeSelector:
                          additionalProperties:
                            type: string
                          description: Selects the nodes.
                          type: object
                        resourceClaims:
                          description: Under DRA, the claim that is made from the
                            hint's claimTemplate.
                          items:
                            properties:
                              name:
                                description: The name by which containers use it.
                                type: string
                              resourceClaimTemplateName:
                                description: The template that it is made from.
                                type: string
                            type: object
                          type: array
                        runtimeClassName:
                          description: NVIDIA's runtime class, where the cluster has
                            it.
                          type: string
                        securityContext:
                          description: What a non-root pod needs to open AMD's devices.
                          properties:
                            supplementalGroups:
                              description: The render groups of the nodes.
                              items:
                                type: integer
                              type: array
                          type: object
                        tolerations:
                          description: What the nodes' GPU taints need.
                          items:
                            properties:
                              effect:
                                description: The taint's effect.
                                type: string
                              key:
                                description: The taint's key.
                                type: string
                              operator:
                                description: Equal or Exists.
                                type: string
                              value:
                                description: The taint's value, for Equal.
                                type: string
                            type: object
                          type: array
                      type: object
                    resourceName:
                      description: What to ask for in the container's resources.limits.
                        Absent where the nodes advertise nothing, and under DRA.
                      type: string
                  required:
                  - podSpec
                  type: object
                type: array
              largestFreeOnOneNode:
                description: The most that one pod could get now.
                type: integer
              nodeCount:
                description: Nodes in the pool.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              totalDevices:
                description: The devices that would be free if no pod held any. Absent
                  where nothing is advertised.
                type: integer
              usableGpuCount:
                description: Those that are usable.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
