# Generated from the Java types by: mvn test -pl crds -Dgenerate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpuinventories.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    kind: GpuInventory
    categories:
    - gpu-inventory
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
                      maximum: 2.147483647E9
                      minimum: 0.0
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
                      maximum: 2.147483647E9
                      minimum: 0.0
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
                          maximum: 2.147483647E9
                          minimum: 0.0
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
                      maximum: 2.147483647E9
                      minimum: 0.0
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
                            maximum: 2.147483647E9
                            minimum: 0.0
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
                    maximum: 2.147483647E9
                    minimum: 0.0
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
                        maximum: 2.147483647E9
                        minimum: 0.0
                        type: integer
                      gbps:
                        description: The rate of each port, in Gb/s.
                        maximum: 2.147483647E9
                        minimum: 0.0
                        type: integer
                      kind:
                        description: infiniband, roce, efa or other.
                        type: string
                      ports:
                        description: How many ports it has.
                        maximum: 2.147483647E9
                        minimum: 0.0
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
                          maximum: 2.147483647E9
                          minimum: 0.0
                          type: integer
                        rate:
                          description: Its rate in whole Gb/s, while it is active.
                          maximum: 2.147483647E9
                          minimum: 0.0
                          type: integer
                        state:
                          description: Active, Down, Init, Armed, Missing if its device
                            is gone, or Unknown.
                          type: string
                        usualRate:
                          description: The highest rate at which it has been active.
                            Absent if it never was, or is ignored.
                          maximum: 2.147483647E9
                          minimum: 0.0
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
