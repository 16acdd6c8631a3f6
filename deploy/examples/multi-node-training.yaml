# Two nodes of eight GPUs, each with all eight InfiniBand ports up. With Kueue, apply kueue-topology.yaml too.
apiVersion: gpuinventory.io/v1alpha1
kind: GpuProfile
metadata:
  name: multi-node
spec:
  minCount: 8
  interconnects: [nvlink]
  rdma:
    kinds: [infiniband]
    minPorts: 8
    minGbps: 400
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  labels:
    kueue.x-k8s.io/queue-name: training
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    metadata:
      annotations:
        # Where NVLink spans nodes, Kueue keeps both pods in one domain if it can.
        kueue.x-k8s.io/podset-preferred-topology: gpuinventory.io/nvlink.domain
    spec:
      restartPolicy: Never
      nodeSelector:
        profile.gpuinventory.io/multi-node: "true"
      affinity:
        nodeAffinity:
          # Preferred, not required: a kubelet that restarts kills a pod whose required affinity no longer matches, and
          # one warning about a hot GPU must not end a run.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: gpuinventory.io/healthy, operator: In, values: ["true"]}
      containers:
        - name: train
          image: registry.example/team/train:1.0
          resources:
            # Add the resource of your RDMA device plugin too.
            limits: {nvidia.com/gpu: 8}
