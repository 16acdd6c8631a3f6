# Any usable NVIDIA GPU with 40 GB and bf16, from compute capability 8.0 on.
apiVersion: v1
kind: Pod
metadata:
  name: big-gpu
spec:
  restartPolicy: Never
  nodeSelector:
    gpuinventory.io/cuda.ready: "true"
    gpuinventory.io/memory-at-least.40gb: "true"
    gpuinventory.io/feature.bf16: "true"
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: gpuinventory.io/cuda.compute-capability, operator: Gt, values: ["79"]}
  containers:
    - name: main
      image: nvidia/cuda:12.8.1-base-ubuntu24.04
      command: [nvidia-smi]
      resources:
        limits: {nvidia.com/gpu: 1}
