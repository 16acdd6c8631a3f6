# Karpenter launches a node only for labels that its template has. These are from:
#   gpu-inventory plan --model l4 -o labels | grep -v memory-mib | sed -E 's/(.*)=(.*)/        \1: "\2"/'
# memory-mib is left out because ECC and the driver move it. Add the label of each profile that these nodes match.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: l4
spec:
  template:
    metadata:
      labels:
        gpuinventory.io/arch: "sm_89"
        gpuinventory.io/count: "1"
        gpuinventory.io/count.sm_89: "1"
        gpuinventory.io/cuda.compute-capability: "89"
        gpuinventory.io/cuda.ready: "true"
        gpuinventory.io/family: "ada-lovelace"
        gpuinventory.io/feature.bf16: "true"
        gpuinventory.io/feature.fp8: "true"
        gpuinventory.io/healthy: "true"
        gpuinventory.io/integrated: "false"
        gpuinventory.io/interconnect: "pcie"
        gpuinventory.io/memory-at-least.12gb: "true"
        gpuinventory.io/memory-at-least.16gb: "true"
        gpuinventory.io/memory-at-least.24gb: "true"
        gpuinventory.io/memory-at-least.8gb: "true"
        gpuinventory.io/memory-tier: "24gb"
        gpuinventory.io/model: "l4"
        gpuinventory.io/nvidia.arch: "sm_89"
        gpuinventory.io/nvidia.count: "1"
        gpuinventory.io/oversubscribed: "false"
        gpuinventory.io/partitioning: "none"
        gpuinventory.io/present: "true"
        gpuinventory.io/product: "NVIDIA-L4"
        gpuinventory.io/state: Ready
        gpuinventory.io/usable: "true"
        gpuinventory.io/vendor: "nvidia"
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        # Each has one L4.
        - {key: node.kubernetes.io/instance-type, operator: In, values: [g6.xlarge, g6.2xlarge, g6.4xlarge]}
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}
