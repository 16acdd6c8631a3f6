# The arch list and CUDA version are those of one vLLM release; docs/scheduling.md says how to read your image's.
apiVersion: gpuinventory.io/v1alpha1
kind: GpuProfile
metadata:
  name: vllm
spec:
  builtFor: ["7.0 7.5 8.0 8.9 9.0 10.0 12.0"]
  cudaVersion: "12.8"
  # An 8B model in bf16, with room for its cache.
  minMemory: 24G
  features: [bf16]
---
apiVersion: v1
kind: Pod
metadata:
  name: vllm
spec:
  # kubectl get gpuprofile vllm -o yaml shows whether your nodes need tolerations or a runtime class too.
  nodeSelector:
    profile.gpuinventory.io/vllm: "true"
  containers:
    - name: vllm
      image: vllm/vllm-openai:v0.11.0
      args: [--model, Qwen/Qwen3-8B, --max-model-len, "8192"]
      resources:
        limits: {nvidia.com/gpu: 1}
