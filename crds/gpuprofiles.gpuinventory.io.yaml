# Generated from the Java types by: mvn test -pl crds -Dgenerate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpuprofiles.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    kind: GpuProfile
    categories:
    - gpu-inventory
    plural: gpuprofiles
    singular: gpuprofile
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      priority: 0
      type: string
    - jsonPath: .status.matchingNodeCount
      name: Nodes
      priority: 0
      type: integer
    - jsonPath: .status.freeDevices
      name: Free
      priority: 0
      type: integer
    - jsonPath: .status.largestFreeOnOneNode
      name: Largest
      priority: 0
      type: integer
    - jsonPath: .status.podsThatFit
      name: Fit
      priority: 0
      type: integer
    - jsonPath: .status.podCount
      name: Pods
      priority: 0
      type: integer
    - jsonPath: .status.rejected[0].reason
      name: Rejected
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What a workload needs. The operator labels each node that can
          run it profile.gpuinventory.io/NAME=true, and says why the others cannot.
        properties:
          spec:
            description: What this GpuProfile is about.
            properties:
              allowOversubscribed:
                description: 'Whether a share of a time-sliced GPU will do. Default:
                  false.'
                type: boolean
              builtFor:
                description: 'What the image was compiled for: sm_80, sm_90a, compute_90,
                  gfx942, gfx11-generic; or as PyTorch spells it, in quotes: "8.0",
                  "9.0+PTX".'
                items:
                  maxLength: 512
                  type: string
                  x-kubernetes-validations:
                  - message: write a target such as sm_90, sm_90a, compute_90, "9.0+PTX",
                      gfx942 or gfx11-generic
                    rule: self.lowerAscii().matches(r'^[;,\s]*((((sm|compute)_?[1-9][0-9]{1,2}|[1-9][0-9]?[.][0-9])[af]?([+]ptx)?|(gfx[1-9][0-9]{1,2}[0-9a-f]|gfx[1-9][0-9]?(-[0-9])?-generic)(:(xnack|sramecc)[+-]){0,2}|kepler|maxwell|pascal|volta|turing|ampere|ada|hopper|blackwell)([;,\s]+|$))+$')
                maxItems: 64
                type: array
              cudaVersion:
                description: The image's CUDA, in quotes. Cubins need a driver of
                  that major version or newer, and PTX one of that version or newer.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: write a CUDA version in quotes, such as "12.8"
                  rule: self.matches('(?i)^ *v?([1-9][0-9]?)(?:[.]([0-9]{1,2}))?(?:[.][0-9]{1,4})?
                    *$')
              features:
                description: 'Number formats that it needs: bf16, fp8, fp4.'
                items:
                  maxLength: 512
                  type: string
                  x-kubernetes-validations:
                  - message: write bf16, fp8 or fp4
                    rule: self.trim().lowerAscii() in ['bf16', 'fp8', 'fp4']
                maxItems: 64
                type: array
              image:
                description: An image in a registry that the chart allows. A Job reads
                  builtFor and cudaVersion from it, unless they are given.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: write the name of an image, such as registry.example/team/app:1.0
                  rule: self.trim().matches('^[A-Za-z0-9\\[][!-~]*$')
              interconnects:
                description: 'Links between the GPUs, of which any will do: nvlink,
                  xgmi, pcie.'
                items:
                  maxLength: 512
                  type: string
                  x-kubernetes-validations:
                  - message: write nvlink, xgmi or pcie
                    rule: self.trim().lowerAscii() in ['nvlink', 'xgmi', 'pcie']
                maxItems: 64
                type: array
              minCount:
                description: GPUs on one node. Above 1, only whole GPUs count.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
                x-kubernetes-validations:
                - message: write a number of GPUs from 1 to 1024
                  rule: self >= 1 && self <= 1024
              minMemory:
                anyOf:
                - type: integer
                - type: string
                description: Memory of each device. 80G takes in the cards sold as
                  80 GB; 80Gi is more than some of them have.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: write an amount with its unit, such as 40G or 16Gi
                  rule: type(self) == string && self.matches('(?i)^ *([0-9]{1,6}(?:[.][0-9]{1,3})?)
                    *([mgt])(i?)b? *$')
              rdma:
                description: The RDMA network that it needs between nodes.
                properties:
                  kinds:
                    description: 'Kinds of fabric, of which any will do: infiniband,
                      roce, efa, other. Default: any.'
                    items:
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: write infiniband, roce, efa or other
                        rule: self.trim().lowerAscii() in ['infiniband', 'roce', 'efa',
                          'other']
                    maxItems: 64
                    type: array
                  minGbps:
                    description: The least rate of each port, in Gb/s.
                    maximum: 2.147483647E9
                    minimum: 0.0
                    type: integer
                    x-kubernetes-validations:
                    - message: write the rate of one port in Gb/s, such as 400
                      rule: self >= 1 && self <= 100000
                  minPorts:
                    description: 'How many of the fabric''s ports must be active at
                      its rate. Default: 1.'
                    maximum: 2.147483647E9
                    minimum: 0.0
                    type: integer
                    x-kubernetes-validations:
                    - message: write a number of ports from 1 to 128
                      rule: self >= 1 && self <= 128
                type: object
              steerPods:
                description: 'Whether admission keeps GPU pods that run the image
                  to the profile''s nodes. Default: false.'
                type: boolean
              vendors:
                description: 'nvidia, amd or both. Default: any that the rest allows.'
                items:
                  maxLength: 512
                  type: string
                  x-kubernetes-validations:
                  - message: write nvidia or amd
                    rule: self.trim().lowerAscii() in ['nvidia', 'amd']
                maxItems: 64
                type: array
            type: object
          status:
            description: What was observed.
            properties:
              conditions:
                description: 'Ready: some node matches, and its image has been read.
                  Steering, with steerPods: whether this profile steers the pods of
                  its image.'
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
                description: Devices that are offered, usable and not held, on those
                  that are available. Absent where nothing is advertised.
                type: integer
              hints:
                description: How to get a pod onto them, for each resource that they
                  advertise, and last under DRA.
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
              image:
                description: What was last read of spec.image.
                properties:
                  builtFor:
                    description: The targets of the files that decide.
                    items:
                      type: string
                    type: array
                  cudaVersion:
                    description: The CUDA that they were built with.
                    type: string
                  digest:
                    description: What the name resolved to.
                    type: string
                  message:
                    description: Which files decide, or why none does.
                    type: string
                  observedGeneration:
                    description: The generation of the profile for which it was read.
                    type: integer
                  reference:
                    description: The image, as the spec named it.
                    type: string
                  verdict:
                    description: HasCode; NoGpuCode, which restricts nothing; or Unknown,
                      where it may run on more GPUs than builtFor says.
                    type: string
                type: object
              largestFreeOnOneNode:
                description: The most that one pod could get now.
                type: integer
              matchingNodeCount:
                description: Nodes that have the profile's label, and those where
                  its DeviceClass selects enough usable devices.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              podCount:
                description: GPU pods that select the profile or claim its class,
                  and have not finished, Pending ones too.
                maximum: 2.147483647E9
                minimum: 0.0
                type: integer
              podsThatFit:
                description: How many pods of minCount devices could start now. Absent
                  where nothing is advertised.
                type: integer
              rejected:
                description: 'Why the other GPU nodes do not match: commonest first,
                  and last those of a vendor that it is not for.'
                items:
                  properties:
                    examples:
                      description: The first few of them.
                      items:
                        type: string
                      type: array
                    message:
                      description: The specifics.
                      type: string
                    nodeCount:
                      description: How many nodes.
                      maximum: 2.147483647E9
                      minimum: 0.0
                      type: integer
                    reason:
                      description: In one word, such as ArchNotInBuild.
                      type: string
                  required:
                  - reason
                  type: object
                type: array
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'the name becomes a label key: use 63 characters or fewer'
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
