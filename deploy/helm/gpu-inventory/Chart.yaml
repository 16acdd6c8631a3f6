apiVersion: v2
name: gpu-inventory
description: Labels nodes with what their NVIDIA and AMD GPUs are and whether they can be used, and keeps pods off those that cannot.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [gpu, nvidia, amd, rocm, cuda, labels, scheduling]
