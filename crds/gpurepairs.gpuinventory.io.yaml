# Generated from the Java types by: mvn test -pl crds -Dgenerate
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpurepairs.gpuinventory.io
spec:
  group: gpuinventory.io
  names:
    kind: GpuRepair
    categories:
    - gpu-inventory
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
