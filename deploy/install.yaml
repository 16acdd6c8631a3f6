# The labeller mounts the host, which only this level of Pod Security allows.
apiVersion: v1
kind: Namespace
metadata:
  name: gpu-inventory
  labels:
    pod-security.kubernetes.io/enforce: privileged
# Generated from the chart by deploy/generate.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
  name: gpu-inventory-labeller
  namespace: gpu-inventory
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
  name: gpu-inventory-operator
  namespace: gpu-inventory
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
  name: gpufleets.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    categories:
    - gpu-inventory
    kind: GpuFleet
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
                      maximum: 2147483647
                      minimum: 0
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
                maximum: 2147483647
                minimum: 0
                type: integer
              nodeCount:
                description: Nodes that have GPUs.
                maximum: 2147483647
                minimum: 0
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
                      maximum: 2147483647
                      minimum: 0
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
                maximum: 2147483647
                minimum: 0
                type: integer
              usableGpuCount:
                description: Those that are usable.
                maximum: 2147483647
                minimum: 0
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
  name: gpuimages.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    categories:
    - gpu-inventory
    kind: GpuImage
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
                    maximum: 2147483647
                    minimum: 0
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
                maximum: 2147483647
                minimum: 0
                type: integer
              podCount:
                description: GPU pods that use it and have not finished. Absent without
                  discovery.
                maximum: 2147483647
                minimum: 0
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
  name: gpuinventories.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    categories:
    - gpu-inventory
    kind: GpuInventory
    plural: gpuinventories
    shortNames:
    - gpuinv
    singular: gpuinventory
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.summary.state
      name: State
      priority: 0
      type: string
    - jsonPath: .status.summary.vendor
      name: Vendor
      priority: 0
      type: string
    - jsonPath: .status.summary.product
      name: Product
      priority: 0
      type: string
    - jsonPath: .status.summary.arch
      name: Arch
      priority: 0
      type: string
    - jsonPath: .status.summary.gpus
      name: GPUs
      priority: 0
      type: string
    - jsonPath: .status.summary.memory
      name: Memory
      priority: 0
      type: string
    - jsonPath: .status.summary.rocm
      name: ROCm
      priority: 0
      type: string
    - jsonPath: .status.summary.reason
      name: Reason
      priority: 0
      type: string
    - jsonPath: .status.summary.driver
      name: Driver
      priority: 1
      type: string
    - jsonPath: .status.summary.health
      name: Health
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The GPUs of one Node, and whether they can be used. Written by
          the labeller on that Node.
        properties:
          spec:
            description: What this GpuInventory is about.
            properties:
              nodeName:
                description: The Node that is described.
                type: string
            required:
            - nodeName
            type: object
          status:
            description: What was observed.
            properties:
              advertised:
                description: The GPU resources in the Node's allocatable.
                items:
                  properties:
                    capacity:
                      description: The Node's capacity, where the device plugin holds
                        some of it back as unhealthy.
                      type: integer
                    count:
                      description: How many are allocatable.
                      type: integer
                    healthyCapacity:
                      description: 'While a GPU is not usable: the Node''s capacity
                        when all last were. It tells how many times each device is
                        offered.'
                      type: integer
                    lastCount:
                      description: 'While the device plugin is down: how many there
                        were before.'
                      type: integer
                    resourceName:
                      description: An extended resource, such as amd.com/gpu.
                      type: string
                  required:
                  - count
                  - resourceName
                  type: object
                type: array
              amd:
                description: AMD's software on the host, and who may open its devices.
                properties:
                  driverVersion:
                    description: Version of the amdgpu module. The kernel's own has
                      none.
                    type: string
                  hostRocm:
                    description: 'ROCm on the host. None is normal: images bring their
                      own.'
                    properties:
                      libraryDir:
                        description: The folder that holds libhsa-runtime64.
                        type: string
                      version:
                        description: Its release. Distribution packages do not record
                          one.
                        type: string
                    type: object
                  renderAccess:
                    description: 'Who may open /dev/kfd and the render nodes: everyone,
                      group or owner.'
                    type: string
                  renderGids:
                    description: The groups that a non-root pod needs in supplementalGroups.
                    items:
                      type: integer
                    type: array
                type: object
              conditions:
                description: Ready, which follows the usable label.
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
              findings:
                description: What is wrong or worth knowing, biggest prerequisite
                  first.
                items:
                  properties:
                    action:
                      description: 'What mends it: Reboot or Replace. Absent where
                        neither is called for.'
                      type: string
                    gpuIds:
                      description: The GPUs that it concerns. None if it is about
                        the host.
                      items:
                        type: string
                      type: array
                    message:
                      description: The specifics.
                      type: string
                    otherSources:
                      description: What else shows the same fault. It stays until
                        each of these shows it gone too.
                      items:
                        type: string
                      type: array
                    reason:
                      description: What was found, in one word, such as DriverNotLoaded.
                      type: string
                    remedy:
                      description: What to do about it.
                      type: string
                    severity:
                      description: Error, Warning or Info.
                      type: string
                    since:
                      description: When it began, as far as the labeller saw. Absent
                        if that is not known.
                      type: string
                    source:
                      description: What showed it, such as row-remapper. It stays
                        until that shows it gone.
                      type: string
                    vendor:
                      description: The vendor that it concerns.
                      type: string
                  required:
                  - reason
                  - severity
                  type: object
                type: array
              gpus:
                description: Every physical GPU, usable or not, sorted by id.
                items:
                  properties:
                    arch:
                      description: What code must be built for, such as sm_120 or
                        gfx942.
                      type: string
                    capabilities:
                      description: The limits that a kernel launch must keep to, and
                        peak rates.
                      properties:
                        concurrentKernels:
                          description: Whether several kernels can run at once.
                          type: boolean
                        cooperativeLaunch:
                          description: Whether cooperative kernels can be launched.
                          type: boolean
                        copyEngines:
                          description: Engines that copy while kernels run.
                          type: integer
                        coreClockKhz:
                          description: Peak core clock.
                          type: integer
                        l2CacheBytes:
                          description: Size of the L2 cache.
                          type: integer
                        maxBlockDim:
                          description: Largest block, in x, y and z.
                          items:
                            type: integer
                          type: array
                        maxGridDim:
                          description: Largest grid, in x, y and z.
                          items:
                            type: integer
                          type: array
                        maxThreadsPerBlock:
                          description: Most threads in a block.
                          type: integer
                        maxThreadsPerUnit:
                          description: Most threads resident on one SM or CU.
                          type: integer
                        memoryBusBits:
                          description: Width of the memory bus.
                          type: integer
                        memoryBytesPerSecond:
                          description: 'Peak memory bandwidth: two transfers a clock
                            across the bus.'
                          type: integer
                        memoryClockKhz:
                          description: Peak memory clock.
                          type: integer
                        peakOpsPerSecond:
                          description: 'Peak issue rate, not FLOPS: SMs x schedulers
                            x warp size x clock.'
                          type: integer
                        registersPerBlock:
                          description: 32-bit registers that a block may use.
                          type: integer
                        registersPerUnit:
                          description: 32-bit registers of one SM.
                          type: integer
                        sharedMemoryPerBlockBytes:
                          description: Shared memory (LDS) that a block gets by default.
                          type: integer
                        sharedMemoryPerBlockOptInBytes:
                          description: Shared memory that a block may ask for.
                          type: integer
                        sharedMemoryPerUnitBytes:
                          description: Shared memory of one SM.
                          type: integer
                        warpSize:
                          description: Threads in a warp or wavefront.
                          type: integer
                      type: object
                    computeUnits:
                      description: CUs or SMs of the whole GPU.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    deviceId:
                      description: The PCI device id, as four hex digits.
                      type: string
                    dynamicMig:
                      description: True if a DRA driver makes its MIG instances on
                        demand. It is then described as a whole.
                      type: boolean
                    failedProbes:
                      description: Probes in a row that have failed, counted up to
                        three.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    family:
                      description: The generation, such as hopper or cdna3.
                      type: string
                    features:
                      description: 'Number formats that it computes in: bf16, fp8,
                        fp4.'
                      items:
                        type: string
                      type: array
                    heldBy:
                      description: 'While it has a fault with an action: the UIDs
                        of the pods that its device plugin gave it to. Absent if that
                        cannot be seen.'
                      items:
                        type: string
                      type: array
                    id:
                      description: pci:ADDRESS, else uuid:UUID, else kfd:NODE. For
                        one that is gone and has none of them, missing:N.
                      type: string
                    integrated:
                      description: Whether the GPU is part of the processor.
                      type: boolean
                    interconnect:
                      description: How the GPU reaches other GPUs.
                      properties:
                        group:
                          description: The XGMI hive, or the NVLink clique where it
                            spans nodes.
                          type: string
                        links:
                          description: The most NVLinks that this GPU was seen to
                            have up.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        type:
                          description: pcie, nvlink or xgmi.
                          type: string
                      required:
                      - type
                      type: object
                    memory:
                      description: Memory of the whole GPU.
                      properties:
                        carveOutBytes:
                          description: RAM that the firmware sets aside for an integrated
                            GPU. Not to be added to the total.
                          type: integer
                        reservedBytes:
                          description: What the driver keeps for itself, rounded up
                            to a MiB.
                          type: integer
                        shared:
                          description: Whether this is the host's RAM.
                          type: boolean
                        totalBytes:
                          description: All of it, reserved memory included.
                          type: integer
                      type: object
                    numaNode:
                      description: The nearest NUMA node.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    partitioning:
                      description: none, mig, or AMD's compute partition mode, such
                        as cpx.
                      type: string
                    partitions:
                      description: The partitions, by profile. Absent if the GPU is
                        whole.
                      items:
                        properties:
                          count:
                            description: How many partitions have this profile.
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          memoryBytes:
                            description: Memory of the smallest of them.
                            type: integer
                          profile:
                            description: A MIG profile such as 1g.10gb, or AMD's mode
                              such as cpx.
                            type: string
                        required:
                        - count
                        - profile
                        type: object
                      type: array
                    pciAddress:
                      description: In lower case, with a domain of at least four digits.
                      type: string
                    product:
                      description: The product name.
                      type: string
                    recentFaults:
                      description: When this card's faults with an action began, in
                        the last seven days.
                      items:
                        type: string
                      type: array
                    serial:
                      description: The serial number on the card.
                      type: string
                    slot:
                      description: The firmware's name for the slot that it is in.
                      type: string
                    usable:
                      description: True, False or Unknown. The findings say why.
                      type: string
                    uuid:
                      description: The UUID, as the vendor's tools print it.
                      type: string
                    vbios:
                      description: The version of its firmware.
                      type: string
                    vendor:
                      description: amd or nvidia.
                      type: string
                  required:
                  - id
                  - usable
                  - vendor
                  type: object
                type: array
              graceUntil:
                description: 'Set while a new Node keeps the labels that it registered
                  with: the time at which it no longer does.'
                type: string
              history:
                description: The last 20 times that an Error or a Warning began or
                  ended, or a card or driver changed, oldest first.
                items:
                  properties:
                    cards:
                      description: The serial, or else the UUID, of each of those
                        GPUs that has one.
                      items:
                        type: string
                      type: array
                    change:
                      description: Began or Ended, for a finding. Else CardReplaced
                        or DriverChanged.
                      type: string
                    gpuIds:
                      description: The GPUs that it concerns. None if it is about
                        the host.
                      items:
                        type: string
                      type: array
                    message:
                      description: The start of the message of a finding that began,
                        or what changed.
                      type: string
                    reason:
                      description: The finding's reason. Without a finding, the change.
                      type: string
                    severity:
                      description: The finding's severity.
                      type: string
                    time:
                      description: When it happened.
                      type: string
                  type: object
                type: array
              host:
                description: The machine around the GPUs.
                properties:
                  bootId:
                    description: The boot in which this inventory was taken.
                    type: string
                  bootedAt:
                    description: When that boot began. Absent if that is not known.
                    type: string
                  logicalCores:
                    description: Logical cores of the host, not of a container.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  memoryBytes:
                    description: RAM of the host.
                    type: integer
                  simd:
                    description: Those of avx2, avx512f, fma and neon that every core
                      has.
                    items:
                      type: string
                    type: array
                type: object
              kernelLog:
                description: How far the kernel log has been judged.
                properties:
                  clearedBy:
                    description: The value of the Node's annotation clear-faults that
                      has been acted on.
                    type: string
                  sequence:
                    description: Records of this boot up to this number have been
                      judged, and begin no finding again.
                    type: integer
                type: object
              nvidia:
                description: NVIDIA's software on the host.
                properties:
                  cudaVersion:
                    description: The newest CUDA that the driver fully supports.
                    type: string
                  driverVersion:
                    description: Version of the driver.
                    type: string
                  toolkits:
                    description: 'CUDA toolkits on the host. None is normal: images
                      bring their own.'
                    items:
                      properties:
                        path:
                          description: Where it is on the host.
                          type: string
                        selected:
                          description: True for the newest toolkit whose major version
                            the driver runs.
                          type: boolean
                        version:
                          description: Its version, from the file name of libnvrtc.
                          type: string
                      required:
                      - path
                      type: object
                    type: array
                type: object
              rdma:
                description: The RDMA network. Absent on a node without GPUs, or where
                  no port is seen.
                properties:
                  fabric:
                    description: The ports of one kind and rate that have the largest
                      total rate. Absent until a port has been active.
                    properties:
                      activePorts:
                        description: How many of them are active at that rate now.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      gbps:
                        description: The rate of each port, in Gb/s.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      kind:
                        description: infiniband, roce, efa or other.
                        type: string
                      ports:
                        description: How many ports it has.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                    type: object
                  peerMemory:
                    description: Whether a peer-memory module for GPUDirect is loaded.
                      False is no fault, since dma-buf may serve.
                    type: boolean
                  ports:
                    description: Every RDMA port, sorted by address. At most 128.
                    items:
                      properties:
                        address:
                          description: The device's PCI address, by which it is known.
                          type: string
                        device:
                          description: The device's name, such as mlx5_0. udev may
                            change it.
                          type: string
                        kind:
                          description: infiniband, roce, efa or other.
                          type: string
                        port:
                          description: The port's number on that device.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        rate:
                          description: Its rate in whole Gb/s, while it is active.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        state:
                          description: Active, Down, Init, Armed, Missing if its device
                            is gone, or Unknown.
                          type: string
                        usualRate:
                          description: The highest rate at which it has been active.
                            Absent if it never was, or is ignored.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      required:
                      - device
                      type: object
                    type: array
                type: object
              summary:
                description: The columns of kubectl get.
                properties:
                  arch:
                    description: The architecture, or mixed.
                    type: string
                  driver:
                    description: The version of the candidates' driver, or of both
                      vendors'.
                    type: string
                  gpus:
                    description: Usable GPUs out of the candidates, as in 7/8.
                    type: string
                  health:
                    description: Healthy where the healthy label is true; else the
                      reason of a health warning, or Unhealthy.
                    type: string
                  memory:
                    description: Memory of the smallest device that a pod can get,
                      to the nearest unit.
                    type: string
                  product:
                    description: The product name, or mixed.
                    type: string
                  reason:
                    description: The reason of the finding that matters most.
                    type: string
                  rocm:
                    description: 'Whether the AMD GPUs can run ROCm: ready, not-ready
                      or unknown.'
                    type: string
                  state:
                    description: Ready, Degraded, Unknown, Unusable, Reserved or NoGpu.
                    type: string
                  vendor:
                    description: nvidia, amd or mixed.
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
  name: gpupools.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    categories:
    - gpu-inventory
    kind: GpuPool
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
                maximum: 2147483647
                minimum: 0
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
                maximum: 2147483647
                minimum: 0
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
                                                maximum: 2147483647
                                                minimum: 0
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
                maximum: 2147483647
                minimum: 0
                type: integer
              totalDevices:
                description: The devices that would be free if no pod held any. Absent
                  where nothing is advertised.
                type: integer
              usableGpuCount:
                description: Those that are usable.
                maximum: 2147483647
                minimum: 0
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
  name: gpuprofiles.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    categories:
    - gpu-inventory
    kind: GpuProfile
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
                maximum: 2147483647
                minimum: 0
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
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: write the rate of one port in Gb/s, such as 400
                      rule: self >= 1 && self <= 100000
                  minPorts:
                    description: 'How many of the fabric''s ports must be active at
                      its rate. Default: 1.'
                    maximum: 2147483647
                    minimum: 0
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
                                                maximum: 2147483647
                                                minimum: 0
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
                maximum: 2147483647
                minimum: 0
                type: integer
              podCount:
                description: GPU pods that select the profile or claim its class,
                  and have not finished, Pending ones too.
                maximum: 2147483647
                minimum: 0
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
                      maximum: 2147483647
                      minimum: 0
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
  name: gpurepairs.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    categories:
    - gpu-inventory
    kind: GpuRepair
    plural: gpurepairs
    singular: gpurepair
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      priority: 0
      type: string
    - jsonPath: .status.faults[0].reason
      name: Fault
      priority: 0
      type: string
    - jsonPath: .status.faults[0].card
      name: Card
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Status
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The latest repair of the Node of the same name. The operator
          makes it, and keeps all its state here.
        properties:
          spec:
            description: What this GpuRepair is about.
            type: object
          status:
            description: What was observed.
            properties:
              blockedBy:
                description: The first 20 pods that the drain waits for, as namespace/name.
                items:
                  type: string
                type: array
              bootId:
                description: The node's boot, as it was last seen.
                type: string
              bootSeenAt:
                description: When that boot was first seen, if it began during the
                  repair.
                type: string
              checkedAt:
                description: When the node passed the site's own check.
                type: string
              cordon:
                description: 'While the node is kept out of service: ours, or theirs
                  if someone else cordoned it.'
                type: string
              drainingSince:
                description: When the drain began. A fault that comes and goes does
                  not move it.
                type: string
              dryRun:
                description: True if nothing is done to the node.
                type: boolean
              faults:
                description: The faults, as they were last seen. At most 16.
                items:
                  properties:
                    action:
                      description: Reboot or Replace.
                      type: string
                    card:
                      description: The card's serial, or else its UUID.
                      type: string
                    gpuId:
                      description: The GPU, as the inventory names it. Absent where
                        the node has lost all its GPUs.
                      type: string
                    message:
                      description: The specifics.
                      type: string
                    reason:
                      description: The finding's reason, such as GpuLost.
                      type: string
                    since:
                      description: When the fault began. It tells one fault of a GPU
                        from the next.
                      type: string
                  type: object
                type: array
              message:
                description: What it waits for, or how it ended.
                type: string
              nodeUid:
                description: The Node that is repaired. Another of the same name gets
                  a repair of its own.
                type: string
              phase:
                description: Held, Waiting, Draining, Rebooting, NeedsReplacement,
                  Checking, Stuck, Done or Cancelled.
                type: string
              phaseSince:
                description: When the phase began.
                type: string
              reason:
                description: Why it is Stuck or Cancelled, in one word, such as DrainBlocked.
                type: string
              reboots:
                description: The reboots that were asked for in the last day, by this
                  repair or an earlier one. Oldest first.
                items:
                  properties:
                    askedAt:
                      description: When it was asked for.
                      type: string
                    bootId:
                      description: The boot that was to end.
                      type: string
                    failed:
                      description: True if that Job has failed.
                      type: boolean
                    job:
                      description: The Job that asked the host, once there has been
                        one.
                      type: string
                  type: object
                type: array
              required:
                description: 'What the Node''s conditions ask other tools for: Reboot
                  or Replace.'
                type: string
              soundSince:
                description: Since when the node has been seen without a fault.
                type: string
              startedAt:
                description: When the repair began.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# These are bound to no one. Our kinds belong to no namespace, so each counts only in a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-inventory-viewer
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpupools, gpufleets, gpuprofiles, gpurepairs], verbs: [get, list, watch]}
---
# All that explain and status read. It shows every pod's spec, with its environment.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-inventory-explain
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpupools, gpufleets, gpuprofiles, gpurepairs, gpuimages], verbs: [get, list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [nodes, pods], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets, replicasets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get]}
  - {apiGroups: [kubeflow.org], resources: [pytorchjobs, mpijobs], verbs: [get]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get]}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get]}
  - {apiGroups: [ray.io], resources: [rayclusters, rayjobs], verbs: [get]}
  - {apiGroups: [serving.kserve.io], resources: [inferenceservices], verbs: [get]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices, resourceclaims, resourceclaimtemplates, deviceclasses, devicetaintrules], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-inventory-profile-editor
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [gpuinventory.io], resources: [gpuprofiles], verbs: [get, list, watch, create, update, patch, delete]}
---
# RBAC cannot say "its own Node". The policy gpu-inventory-confine-labeller does.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-inventory-labeller
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
  # Some clusters ask for delete of whoever changes an owner, as the labeller does when its Node registers again.
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories/status], verbs: [patch]}
  # Whether DRA offers a GPU that no device plugin does.
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses], resourceNames: [gpu.amd.com, gpu.nvidia.com], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpu-inventory-operator
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  # GpuFailed goes on the pod, in its namespace.
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], resourceNames: [nvidia], verbs: [list, watch]}
  # Hints name products only where there is Kueue.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [resourceflavors.kueue.x-k8s.io], verbs: [list, watch]}
  - {apiGroups: [gpuinventory.io], resources: [gpuinventories, gpuprofiles], verbs: [list, watch]}
  - {apiGroups: [gpuinventory.io], resources: [gpufleets], verbs: [list, watch, create]}
  - {apiGroups: [gpuinventory.io], resources: [gpupools], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [gpuinventory.io], resources: [gpufleets/status, gpupools/status, gpuprofiles/status], verbs: [patch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices, resourceclaims], verbs: [list, watch]}
  # The policy gpu-inventory-confine-operator keeps these to its own. Some clusters ask for delete of whoever changes an owner.
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch, create, patch, delete]}
  # With taintDevices off it still deletes the rules that it once made.
  - {apiGroups: [resource.k8s.io], resources: [devicetaintrules], verbs: [list, watch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpu-inventory-labeller
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpu-inventory-labeller}
subjects:
  - {kind: ServiceAccount, name: gpu-inventory-labeller, namespace: "gpu-inventory"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpu-inventory-operator
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpu-inventory-operator}
subjects:
  - {kind: ServiceAccount, name: gpu-inventory-operator, namespace: "gpu-inventory"}
---
# Events about Nodes live in the namespace "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gpu-inventory-events
  namespace: "default"
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
rules:
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gpu-inventory-events
  namespace: "default"
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpu-inventory-events}
subjects:
  - {kind: ServiceAccount, name: gpu-inventory-labeller, namespace: "gpu-inventory"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gpu-inventory-labeller
  namespace: "gpu-inventory"
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gpu-inventory
      app.kubernetes.io/component: labeller
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/component: labeller
        app.kubernetes.io/name: gpu-inventory
    spec:
      serviceAccountName: gpu-inventory-labeller
      # A Service's variables could be taken for flags.
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      # The pause process then reaps whatever a driver's library forks.
      shareProcessNamespace: true
      containers:
        - name: labeller
          image: "gpu-inventory:0.1.0"
          imagePullPolicy: IfNotPresent
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 15m
              memory: 96Mi
          args: ["labeller"]
          # Variables and not flags, so that probe and capture under kubectl exec see the host as the labeller does.
          env:
            - name: GPU_INVENTORY_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: GPU_INVENTORY_HOST_ROOT, value: "/host"}
            - {name: GPU_INVENTORY_KERNEL_LOG, value: "/dev/kmsg"}
            - {name: GPU_INVENTORY_KUBELET_DIR, value: "/var/lib/kubelet"}
            - {name: GPU_INVENTORY_PROBE_INTERVAL, value: "60s"}
            - {name: GPU_INVENTORY_PROBE_TIMEOUT, value: "60s"}
          # KFD's files, NVIDIA's devices and the kernel log are behind the device cgroup, which only privilege opens.
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
            runAsGroup: 0
            runAsUser: 0
          volumeMounts:
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: host
          hostPath: {path: "/", type: Directory}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-inventory-operator
  namespace: "gpu-inventory"
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: gpu-inventory
      app.kubernetes.io/component: operator
  # A lone operator holds no lease, so the old one stops before the new one starts.
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/name: gpu-inventory
    spec:
      serviceAccountName: gpu-inventory-operator
      # A Service's variables could be taken for flags.
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: operator
          image: "gpu-inventory:0.1.0"
          imagePullPolicy: IfNotPresent
          ports:
            - {name: http, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 10m
              memory: 208Mi
          args:
            - operator
            - --nodes-per-second=200
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 65532
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
---
# A labeller's token is on every node. Whoever takes one gets no more than that node's own labels and inventory.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-confine-labeller
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [nodes, nodes/status]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [events]}
      - {apiGroups: [gpuinventory.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [gpuinventories, gpuinventories/status]}
  matchConditions:
    - name: is-labeller
      expression: request.userInfo.username == 'system:serviceaccount:gpu-inventory:gpu-inventory-labeller'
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
        variables.resource != 'nodes' || variables.changedLabels.all(k, k.startsWith('gpuinventory.io/'))
      reason: Forbidden
      message: a labeller may change only labels under gpuinventory.io/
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
# RBAC cannot say "its own objects". A class can hand out any device, and a rule can evict every pod that has one.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-confine-operator
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [deviceclasses, devicetaintrules]}
  matchConditions:
    - name: is-operator
      expression: request.userInfo.username == 'system:serviceaccount:gpu-inventory:gpu-inventory-operator'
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
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-image-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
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
  validations:
    - expression: size(variables.lacking) == 0
      messageExpression: >-
        'this pod may land on a node whose GPUs the image has no code for. ' +
        'Add to its spec: nodeSelector: {' + variables.lacking[0] + ': "true"}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-image-workload-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs, cronjobs]}
    namespaceSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    - name: asks-for-gpus
      expression: >-
        ((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.containers + (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.?initContainers.orValue([])).exists(c,
          c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$|^nvidia[.]com/(gpu|gpu[.].+|mig-.+)$') && string(c.resources.limits[r]) != '0'))
    - name: pods-do-not-opt-out
      expression: >-
        (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.?metadata.?labels[?'gpuinventory.io/admission'].orValue('') != 'skip'
  variables:
    - name: spec
      expression: "dyn((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec)"
    - name: steered
      expression: params.?status.?steeredImages.orValue({})
    - name: lacking
      expression: >-
        (variables.spec.containers + variables.spec.?initContainers.orValue([]))
          .filter(c, c.?image.orValue('') in variables.steered && c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$|^nvidia[.]com/(gpu|gpu[.].+|mig-.+)$')))
          .map(c, 'profile.gpuinventory.io/' + variables.steered[c.image])
          .filter(label, !variables.spec.?nodeSelector[?label].hasValue())
  validations:
    - expression: size(variables.lacking) == 0
      messageExpression: >-
        'its pods may land on a node whose GPUs the image has no code for. ' +
        'Add to their spec: nodeSelector: {' + variables.lacking[0] + ': "true"}'
---
# The pods of a workload that is applied together with the profile are made before the fleet knows of it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-profile-not-steering-yet
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [gpuinventory.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [gpuprofiles]}
  validations:
    - expression: >-
        !object.?spec.?steerPods.orValue(false) || (request.operation == 'UPDATE' && oldObject.?spec.?steerPods.orValue(false))
      messageExpression: >-
        'pods that are made before this profile steers may land on any GPU. Apply them after: kubectl wait --for=condition=Steering gpuprofile/' +
        object.metadata.name + '. In a namespace labelled gpuinventory.io/steer-by-image=true, with images.discover, there is no need to wait'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-enrol
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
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
        object.metadata.?labels[?'gpuinventory.io/rocm.ready'].orValue('') == 'false' &&
        object.metadata.?labels[?'gpuinventory.io/usable'].orValue('false') == 'false'
  variables:
    - name: pools
      expression: "dyn([])"
    - name: before
      expression: oldObject.metadata.?labels.orValue({})
    - name: added
      expression: >-
        object.metadata.labels.filter(k, !(k in variables.before) ?
          k in variables.pools || k + '=' + object.metadata.labels[k] in variables.pools :
          variables.before[k] != object.metadata.labels[k] && k + '=' + object.metadata.labels[k] in variables.pools)
    - name: reason
      expression: object.metadata.labels[?'gpuinventory.io/rocm.reason'].orValue('')
    - name: remedy
      expression: params.?status.?remedies[?variables.reason].orValue('')
  validations:
    - expression: size(variables.added) == 0
      reason: Forbidden
      messageExpression: >-
        'node ' + request.name + ' cannot join a GPU pool by the label ' + variables.added[0] + ', since it cannot run ROCm: ' +
        variables.reason + '. ' + variables.remedy.replace('<node>', request.name)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-reject
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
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
  variables:
    - name: spec
      expression: "dyn(object.spec)"
    - name: unusable
      expression: params.?status.?unusableNodes.?amd.orValue({})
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
        'node ' + variables.node + ' cannot run ROCm: ' + variables.unusable[variables.node] + '. ' +
        variables.remedy.replace('<node>', variables.node) +
        ' (To opt out, label the pod or its namespace gpuinventory.io/admission=skip)'
---
# Speaks up where a pod is not steered: in warn mode, and on clusters without MutatingAdmissionPolicy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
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
    - name: spec
      expression: "dyn(object.spec)"
    - name: unusable
      expression: size(params.?status.?unusableNodes.?amd.orValue({}))
    - name: terms
      expression: variables.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
    # A profile's label, and a pool's hint, select usable nodes of their vendor only.
    - name: selected
      expression: >-
        variables.spec.?nodeSelector.orValue({}).exists(k, k.startsWith('profile.gpuinventory.io/')) ||
        variables.spec.?nodeSelector[?'gpuinventory.io/rocm.ready'].orValue('false') != 'false' ||
        (variables.spec.?nodeSelector[?'gpuinventory.io/usable'].orValue('') == 'true' &&
         variables.spec.?nodeSelector[?'gpuinventory.io/vendor'].orValue('') == 'amd')
  validations:
    - expression: >-
        variables.unusable == 0 || variables.selected ||
        (size(variables.terms) > 0 && variables.terms.all(t, t.?matchExpressions.orValue([]).exists(e, e.key == 'gpuinventory.io/rocm.ready' && (e.operator == 'NotIn' ? 'false' in e.values : e.operator == 'In' && !('false' in e.values)))))
      messageExpression: >-
        'this pod may land on a node that cannot run ROCm, of which there are ' + string(variables.unusable) +
        '. Add to its spec: nodeSelector: {gpuinventory.io/rocm.ready: "true"}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-render-group
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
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
  variables:
    - name: spec
      expression: "dyn(object.spec)"
    - name: pod
      expression: variables.spec.?securityContext.orValue({})
    - name: nonRoot
      expression: >-
        (variables.spec.containers + variables.spec.?initContainers.orValue([]))
          .filter(c, c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$')))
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
        'this non-root pod cannot open /dev/kfd on some AMD nodes. Add to its spec: securityContext: {supplementalGroups: [' +
        variables.needed.map(g, string(g)).join(', ') + ']}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-workload-reject
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs, cronjobs]}
    namespaceSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    - name: asks-for-gpus
      expression: >-
        ((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.containers + (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.?initContainers.orValue([])).exists(c,
          c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$') && string(c.resources.limits[r]) != '0'))
    - name: pods-do-not-opt-out
      expression: >-
        (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.?metadata.?labels[?'gpuinventory.io/admission'].orValue('') != 'skip'
  variables:
    - name: spec
      expression: "dyn((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec)"
    - name: unusable
      expression: params.?status.?unusableNodes.?amd.orValue({})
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
        'node ' + variables.node + ' cannot run ROCm: ' + variables.unusable[variables.node] + '. ' +
        variables.remedy.replace('<node>', variables.node) +
        ' (To opt out, label the pod or its namespace gpuinventory.io/admission=skip)'
---
# Speaks up where a pod is not steered: in warn mode, and on clusters without MutatingAdmissionPolicy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-workload-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs, cronjobs]}
    namespaceSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    - name: asks-for-gpus
      expression: >-
        ((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.containers + (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.?initContainers.orValue([])).exists(c,
          c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$') && string(c.resources.limits[r]) != '0'))
    - name: pods-do-not-opt-out
      expression: >-
        (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.?metadata.?labels[?'gpuinventory.io/admission'].orValue('') != 'skip'
    - name: not-pinned
      expression: >-
        (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.?nodeName.orValue('') == '' && !(has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.?nodeSelector[?'kubernetes.io/hostname'].hasValue()
  variables:
    - name: spec
      expression: "dyn((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec)"
    - name: unusable
      expression: size(params.?status.?unusableNodes.?amd.orValue({}))
    - name: terms
      expression: variables.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
    # A profile's label, and a pool's hint, select usable nodes of their vendor only.
    - name: selected
      expression: >-
        variables.spec.?nodeSelector.orValue({}).exists(k, k.startsWith('profile.gpuinventory.io/')) ||
        variables.spec.?nodeSelector[?'gpuinventory.io/rocm.ready'].orValue('false') != 'false' ||
        (variables.spec.?nodeSelector[?'gpuinventory.io/usable'].orValue('') == 'true' &&
         variables.spec.?nodeSelector[?'gpuinventory.io/vendor'].orValue('') == 'amd')
  validations:
    - expression: >-
        variables.unusable == 0 || variables.selected ||
        (size(variables.terms) > 0 && variables.terms.all(t, t.?matchExpressions.orValue([]).exists(e, e.key == 'gpuinventory.io/rocm.ready' && (e.operator == 'NotIn' ? 'false' in e.values : e.operator == 'In' && !('false' in e.values)))))
      messageExpression: >-
        'its pods may land on a node that cannot run ROCm, of which there are ' + string(variables.unusable) +
        '. Add to their spec: nodeSelector: {gpuinventory.io/rocm.ready: "true"}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-amd-workload-render-group
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  paramKind: {apiVersion: gpuinventory.io/v1alpha1, kind: GpuFleet}
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs, cronjobs]}
    namespaceSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
    objectSelector:
      matchExpressions: [{key: gpuinventory.io/admission, operator: NotIn, values: [skip]}]
  matchConditions:
    - name: asks-for-gpus
      expression: >-
        ((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.containers + (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec.?initContainers.orValue([])).exists(c,
          c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$') && string(c.resources.limits[r]) != '0'))
    - name: pods-do-not-opt-out
      expression: >-
        (has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.?metadata.?labels[?'gpuinventory.io/admission'].orValue('') != 'skip'
  variables:
    - name: spec
      expression: "dyn((has(dyn(object).spec.jobTemplate) ? dyn(object).spec.jobTemplate : dyn(object)).spec.template.spec)"
    - name: pod
      expression: variables.spec.?securityContext.orValue({})
    - name: nonRoot
      expression: >-
        (variables.spec.containers + variables.spec.?initContainers.orValue([]))
          .filter(c, c.?resources.?limits.orValue({}).exists(r, r.matches('^amd[.]com/(gpu|[a-z]px_nps[0-9]+)$')))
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
        'its non-root pods cannot open /dev/kfd on some AMD nodes. Add to their spec: securityContext: {supplementalGroups: [' +
        variables.needed.map(g, string(g)).join(', ') + ']}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpu-inventory-profile-in-use
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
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
  validationActions: [Warn, Audit]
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
  validationActions: [Warn, Audit]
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
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-confine-labeller
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-confine-labeller
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-confine-operator
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-confine-operator
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-image-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-image-unsteered
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-image-workload-unsteered
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-image-workload-unsteered
  validationActions: [Warn, Audit]
  paramRef: {name: cluster, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpu-inventory-profile-not-steering-yet
  labels:
    app.kubernetes.io/name: gpu-inventory
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: gpu-inventory-profile-not-steering-yet
  validationActions: [Warn]
